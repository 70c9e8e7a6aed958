"""The gateway, assembled from the packages `access`, `capabilities` and `assets`. None of them imports this one."""
