"""Compiling, threads, processor instructions, and arrays on disk."""
