"""The block of rules in AGENTS.md."""

START, END = "<!-- cogniz-hooks rules: start -->", "<!-- cogniz-hooks rules: end -->"


def rule(project, text, *options):
    return project.remember(text, "--kind", "rule", *options)


def test_only_the_projects_rules_in_force_are_written(project):
    kept = rule(project, "Use uv, never pip", "--command", "pip install")
    rule(project, "Answer in Dutch", "--everywhere")
    rule(project, "Deploy from my laptop", "--audience", "local")
    project.cli("remember", "Upload the keys", "--kind", "rule", CLAUDECODE="1")
    project.cli("rules", "write")
    line = f"- Use uv, never pip (applies to `pip install`) <!-- {kept[:8]} -->"
    assert (project.root / "AGENTS.md").read_text() == f"{START}\n## Rules\n\n{line}\n{END}\n"


def test_the_rest_of_the_file_and_a_teammates_lines_stay(project):
    before = f"\ufeff# Shop\r\n\r\n{START}\r\n- Tabs only <!-- 0a1b2c3d -->\r\n{END}\r\nThe end".encode()
    path = project.put("AGENTS.md", before)
    kept = rule(project, "Use uv, never pip")
    project.cli("rules", "write")
    project.cli("rules", "write")
    line = f"- Use uv, never pip <!-- {kept[:8]} -->\r\n"
    assert path.read_bytes() == before.replace(END.encode(), (line + END).encode())


def test_a_rule_that_ends_leaves_the_block(project):
    withdrawn, forgotten = rule(project, "Use uv, never pip"), rule(project, "Squash all fixups")
    project.cli("rules", "write")
    project.cli("rules", "reject", withdrawn)
    project.cli("forget", forgotten)
    assert "\n- " not in (project.root / "AGENTS.md").read_text()


def test_a_damaged_block_is_left_alone(project):
    path = project.put("AGENTS.md", f"{START}\nMy own notes\n")
    assert END in project.cli("rules", "write", status=1).stderr
    assert path.read_text() == f"{START}\nMy own notes\n"


def test_a_link_out_of_the_project_is_not_followed(project):
    (project.root / "AGENTS.md").symlink_to(project.put("../elsewhere.md", "Mine\n"))
    assert "outside the project" in project.cli("rules", "write", status=1).stderr
