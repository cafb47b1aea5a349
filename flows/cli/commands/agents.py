"""opora agents"""

import json
import sys
from argparse import ArgumentParser, Namespace

from opora.flows.settings import Settings
from opora.queries.team.registry import Registry
from opora.queries.team.replies import roll_call_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also list agents that are not ready")
    parser.add_argument("--json", action="store_true", help="print the introductions as JSON")


def run(args: Namespace, settings: Settings) -> int:
    registry = Registry(settings.team)
    for key in registry.unused_display_names():
        print(f'warning: [display_names] has "{key}", which matches no agent', file=sys.stderr)
    if args.json:
        listed = [agent for agent in registry.agents if agent.available or args.all]
        print(json.dumps(list(map(registry.introduction, listed)), ensure_ascii=False, indent=2))
    else:
        print(roll_call_text(registry, "en", everyone=args.all))
    return 0
