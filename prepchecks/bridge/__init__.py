"""All that knows Pandera's insides: rules as checks, schemas taken apart, and their files."""
