"""`Report`, and the self-contained page that `Report.to_html` makes of it."""
