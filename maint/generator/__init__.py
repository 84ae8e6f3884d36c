"""Turns the tables in maint/api into mpi.h and the glue between it and the library."""
