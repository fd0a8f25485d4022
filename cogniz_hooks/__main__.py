from cogniz_hooks.cli import main

main()
