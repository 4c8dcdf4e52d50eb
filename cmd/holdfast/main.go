// Command holdfast proves whether a change made an AI system better or worse.
package main

func main() {}
