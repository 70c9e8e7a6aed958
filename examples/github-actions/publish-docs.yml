# Copy to .github/workflows/ in the repository that holds the docs, and set three repository variables:
#   FRONTDESK_SOURCE   where your Frontdesk is, pinned to the commit that is deployed: git+URL@COMMIT
#   PUBLISHER_ROLE     the output RoleArn of publisher-role.yaml
#   AWS_REGION         the stack's region
name: Publish docs

on:
  push:
    branches: [main]
    paths: [docs/**, queries.jsonl]
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # to assume the role, so that no AWS key is stored

concurrency: publish-docs

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - name: Install Frontdesk
        run: uv tool install "frontdesk[aws] @ $SOURCE"
        env:
          SOURCE: ${{ vars.FRONTDESK_SOURCE }}
      - run: frontdesk build docs --out release
      - name: Stop if search got worse
        run: frontdesk eval release queries.jsonl --min-ndcg 0.7
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PUBLISHER_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: frontdesk publish release --stack frontdesk
