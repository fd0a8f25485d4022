# A GitHub Actions job whose agent starts with the team's rules, and leaves what it notes to the team.
name: Agent
on: workflow_dispatch
permissions:
  contents: write # Memories are pushed to a ref of this repository.
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Join the team's memory
        run: |
          git clone --depth 1 URL ~/.claude/cogniz
          mkdir -p ~/.cogniz-hooks
          echo '{"mcp": {"audience": "team"}}' > ~/.cogniz-hooks/config.json
          python3 ~/.claude/cogniz/install.py --lean --yes
      - name: Run the agent
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: npx @anthropic-ai/claude-code -p "Find out why the nightly build fails, and remember the cause."
      - name: Deliver its saves
        if: always()
        run: ~/.local/bin/cogniz-hooks sync
