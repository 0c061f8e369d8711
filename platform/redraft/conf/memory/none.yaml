# @package _global_
memory: null
