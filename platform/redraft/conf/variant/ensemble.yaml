# @package _global_
# Retrieved and generated candidates, ranked together.
{}
