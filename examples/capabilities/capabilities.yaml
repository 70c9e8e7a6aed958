# frontdesk capability sync capabilities.yaml
capabilities:
  - capabilityKey: compare-texts
    displayName: Compare texts
    categoryCode: examples
    categoryName: Examples
    description: Show how two texts differ, line by line, as a unified diff.
    idempotent: true
    executor:
      function: frontdesk-backend-compare-texts
    inputSchema:
      type: object
      required: [before, after]
      additionalProperties: false
      properties:
        before: {type: string, maxLength: 50000}
        after: {type: string, maxLength: 50000}
        context: {type: integer, minimum: 0, maximum: 100, default: 3, description: Unchanged lines around each change.}

  - capabilityKey: count-primes
    displayName: Count primes
    categoryCode: examples
    categoryName: Examples
    description: Count the prime numbers below a limit. A large limit takes minutes and reports its progress.
    mode: async
    idempotent: true
    timeoutSeconds: 30
    deadlineSeconds: 3600
    executor:
      function: frontdesk-backend-count-primes
    inputSchema:
      type: object
      required: [below]
      additionalProperties: false
      properties:
        below: {type: integer, minimum: 2, maximum: 10000000000}

  - capabilityKey: gzip-asset
    displayName: Compress an asset
    categoryCode: examples
    categoryName: Examples
    description: Compress a stored asset with gzip. The result names a new asset.
    mode: async
    timeoutSeconds: 600
    executor:
      function: frontdesk-backend-gzip-asset
    inputSchema:
      type: object
      required: [assetId]
      additionalProperties: false
      properties:
        assetId: {type: string, format: asset-id}
    # The asset-id here declares that the job uploads an asset, so a caller without the asset grant is refused at once.
    outputSchema:
      type: object
      properties:
        assetId: {type: string, format: asset-id}
        size: {type: integer}
