UPDATE parents SET parent = above.parent FROM parents AS above WHERE parents.parent = above.node
