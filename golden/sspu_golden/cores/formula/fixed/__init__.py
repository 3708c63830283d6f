"""A formula in fixed formats, less than 1 LSB from its true value.

`parts` turns the expression into a graph of real operations with their ranges, and `needs` goes
back through it for the precision that each must have. `planner` gives each part a node of the
`plan`, and `proof` bounds the error of any such plan.
"""
