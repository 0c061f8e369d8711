# @package _global_
# Offline, with the generators that the logs call for.
{}
