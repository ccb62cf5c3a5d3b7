{{ conversation_facts(
    among='select conversation_id from ' ~ ref('int_sampled_ids'),
    logs='recount_after' if var('recount', false) else none
) }}
