"""A stack's data as a whole: exporting or erasing what one organisation has, and restoring everything."""
