select conversation_id from {{ ref('stg_audit') }}
union distinct
select conversation_id from {{ ref('stg_coding') }}
union distinct
select conversation_id from {{ ref('stg_draws') }}
