select distinct
    mode,
    unnest(list_append(aliases, mode)) as written_as
from {{ ref('stg_modes') }}
