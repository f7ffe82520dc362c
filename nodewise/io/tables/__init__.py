"""Reads tables from delimited text, xlsx and Parquet files, and parses their columns."""
