"""What a club should know on one morning, from the rows that were known by then."""
