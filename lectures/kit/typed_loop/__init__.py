"""Runs lecture 02's typed loop, and answers what-ifs about whatever stands in that notebook."""
