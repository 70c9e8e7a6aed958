"""Each pass takes a tree and gives a tree that is one step closer to being written."""
