"""Rules that find columns that hardly vary."""
