models:
  - name: surface_checks
    description: One row per month and surface that fired in it or in the month before.
    data_tests:
      - unique_key:
          name: surface_checks_grain
          arguments: {columns: [month, surface]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: surface
        data_type: varchar
        description: The surface.
      - name: previous_month
        data_type: date
        description: The last month before it that has traffic.
      - name: coded_reads
        data_type: bigint
        description: Flagged conversations that the coding sheet read.
      - name: coded_reads_alone
        data_type: bigint
        description: Those that only this surface flagged.
      - name: pass_share_of_coded_reads
        data_type: double
        description: The share of coded_reads that passed. Null with none.
      - name: flagged
        data_type: bigint
        description: Conversations that it flagged.
      - name: previously_flagged
        data_type: bigint
        description: Those that it flagged in previous_month.
      - name: alone_share_of_pool
        data_type: double
        description: The share of the pool that only it flagged.
      - name: chance_of_no_coded_read
        data_type: double
        description: How often a random sample of coded_reads would miss that share.
