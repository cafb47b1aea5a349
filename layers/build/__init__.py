"""The steps that turn a checkout into staged layers. None of them opens the warehouse to write."""
