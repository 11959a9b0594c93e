repo:
  namespace: unfray
