models:
  - name: mode_months
    description: One row per month and mode that was looked for, with the prices in force.
    data_tests:
      - unique_key:
          name: mode_months_grain
          arguments: {columns: [month, mode]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: mode
        data_type: varchar
        description: "{{ doc('mode') }}"
      - name: declared
        data_type: boolean
        description: Whether the modes input names it.
      - name: kind
        data_type: varchar
        description: "`cost` or `constraint`."
      - name: description
        data_type: varchar
        description: What it looks like.
      - name: level
        data_type: varchar
        description: Its ordinal level. A label, never a number.
      - name: max_rate
        data_type: double
        description: A constraint's limit, as a fraction of conversations.
      - name: signed_by
        data_type: varchar
        description: Who accepted the limit.
      - name: signed_on
        data_type: date
        description: When they did.
      - name: fix_cost
        data_type: double
        description: What a fix would cost, once.
      - name: expected_reduction
        data_type: double
        description: The fraction of the mode that the fix removes.
      - name: fixed_on
        data_type: date
        description: When a fix shipped.
      - name: tracked_from
        data_type: date
        description: When people began to look for it.
      - name: parent
        data_type: varchar
        description: The mode that it was split from.
      - name: losses
        data_type: bigint
        description: The adjustments whose mean is its price. Null when the price is not such a mean.
      - name: loss_variance
        data_type: double
        description: The variance of its adjustments.
      - name: median_loss
        data_type: double
        description: Their median.
      - name: largest_loss
        data_type: double
        description: The largest of them.
      - name: per_occurrence
        data_type: double
        description: The price of one occurrence. Null is no price, which is not 0.
      - name: per_occurrence_low
        data_type: double
        description: The low end of its range.
      - name: per_occurrence_high
        data_type: double
        description: The high end of its range.
      - name: per_handoff
        data_type: double
        description: The price of one handoff. Null is no price, which is not 0.
      - name: per_handoff_low
        data_type: double
        description: The low end of its range.
      - name: per_handoff_high
        data_type: double
        description: The high end of its range.
      - name: cost_source
        data_type: varchar
        description: Where the price comes from.
      - name: heavy_tail
        data_type: boolean
        description: Whether the largest tenth of its adjustments carries over half their sum. Null with none.

unit_tests:
  - name: a_month_takes_the_price_in_force_on_its_first_day
    model: mode_months
    given:
      - input: ref('traffic_counts')
        rows: [{month: 2026-05-01}, {month: 2026-06-01}, {month: 2026-07-01}]
      - input: ref('stg_costs')
        rows:
          - {mode: x, per_occurrence: 10, valid_from: 2026-06-01}
          - {mode: x, per_occurrence: 20, valid_from: 2026-06-02}
      - input: ref('stg_modes')
        rows: [{mode: unclassified, tracked_from: 2027-01-01}]
      - {input: "ref('int_mode_names')", rows: []}
      - {input: "ref('stg_adjustments')", rows: []}
      - {input: "ref('int_labels')", rows: []}
      - {input: "ref('int_read_facts')", rows: []}
    expect:
      rows:
        - {month: 2026-05-01, mode: x, per_occurrence: null}
        - {month: 2026-06-01, mode: x, per_occurrence: 10}
        - {month: 2026-07-01, mode: x, per_occurrence: 20}
