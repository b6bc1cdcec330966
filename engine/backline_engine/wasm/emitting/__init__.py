"""Writes a program as WebAssembly text. Only numbers from content reach it."""
