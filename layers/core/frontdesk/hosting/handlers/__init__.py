"""The handlers of the four functions.

They are in the layer because CloudFormation updates a function in two steps: first its handler's name, its layers and
its variables together, and then its own package. A handler in that package would meet another version's layer between
the steps.
"""
