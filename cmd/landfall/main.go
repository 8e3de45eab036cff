// Landfall deploys to Kubernetes, and says at once whether it worked and why not.
package main

import (
	"os"

	"landfall.dev/landfall/internal/cli"
)

func main() { os.Exit(cli.Main()) }
