name: Bug report
description: Something does not work as the manual says
body:
  - type: textarea
    id: what-happened
    attributes:
      label: What happened
      description: What did you do, what did you expect, and what did you see instead?
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The report of doctor
      description: >-
        Run `agentnotify doctor --interactive`, which takes about two minutes, and paste the report
        at its end. On a server, run `agentnotify doctor --unattended`. The report has no secrets,
        messages, paths or names of yours. If neither runs, give your system and AgentNotify's
        version.
    validations:
      required: true
  - type: input
    id: agent
    attributes:
      label: Coding agent and its version
      description: If the bug concerns one.
      placeholder: Claude Code 2.1
