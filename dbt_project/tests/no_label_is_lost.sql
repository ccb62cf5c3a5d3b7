{{ config(meta={'dagster': {'ref': {'name': 'label_issues'}}}) }}

-- Every label is either a read or reported as unknown.
select conversation_id from {{ ref('int_labels') }}
except
select conversation_id from {{ ref('reads') }}
except
select conversation_id from {{ ref('label_issues') }}
where code = 'unknown_conversation'
