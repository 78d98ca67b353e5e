"""The model of `count`: its generated scenes, its crops and its fitting."""
