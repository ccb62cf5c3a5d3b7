"""The rules by which inputs are taken in, as far as they span inputs. A run and `failcost check` share them."""

from failcost.errors import InputError
from failcost.sampling.records import recorded_draws
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection


def load_draws(connection: Connection, workspace: Workspace) -> str:
    """Make `raw.draws`. Returns its SQL."""
    draws = [
        f"select {literal(draw.arm)}, date {literal(draw.month + '-01')}, {draw.population}, "
        f"unnest([{', '.join(map(literal, draw.conversation_ids))}]::varchar[])"
        for draw in recorded_draws(workspace)
    ]
    columns = "arm varchar, month date, population bigint, conversation_id varchar"
    statements = [
        f"create schema if not exists raw; create or replace table raw.draws ({columns})",
        *(f"insert into raw.draws {draw}" for draw in draws),
    ]
    connection.execute(sql := "; ".join(statements))
    return sql


def unmatched_labels(connection: Connection, workspace: Workspace, logged: str) -> dict[str, InputError]:
    """By arm. Ids that mostly match nothing are of the wrong kind, and the few that match are no sample.

    It reads int_votes, so unread rows do not count. `logged` is a table that has every labelled id that is in a log.
    """
    query = f"""
        with reads as (
            select arm, conversation_id, min(source_file) as file,
                conversation_id not in (select conversation_id from {logged}) as is_unknown
            from int_votes group by arm, conversation_id
        )
        select arm, count_if(is_unknown), count(*), min((conversation_id, file)) filter (is_unknown)
        from reads group by arm having count_if(is_unknown) > ? * count(*) order by arm
    """
    errors = {}
    share = workspace.settings.thresholds.max_unmatched_share
    for arm, unknown, read, (label_id, file) in connection.execute(query, [share]).fetchall():
        logs = "select conversation_id from raw.conversations union all select conversation_id from raw.messages"
        example = "".join(f", and the logs have {row[0]!r}" for row in connection.execute(f"{logs} limit 1").fetchall())
        errors[arm] = InputError(
            file,
            f"{unknown:,} of {read:,} {arm} ids match no logged conversation. The sheet has {label_id!r}{example}. "
            "Use the same id in both, or add the missing log.",
            column="conversation_id",
        )
    return errors
