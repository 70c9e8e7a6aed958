"""What a page that React rendered leaves for its script to put in place."""
