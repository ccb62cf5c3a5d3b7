{{ conversation_facts(among='select conversation_id from ' ~ ref('int_sampled_ids'), sign=1) }}
