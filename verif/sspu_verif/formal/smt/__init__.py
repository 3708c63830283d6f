"""Proofs about the results of an element-wise core, with the SMT solver Z3.

Importing any module here needs the `signoff` extra.
"""
