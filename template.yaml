AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Frontdesk, which opens a product's docs and capabilities to AI agents

Parameters:
  DocsAccess:
    Description: Who may read the docs. "key" needs a key granted them; "public" is anyone.
    Type: String
    AllowedValues: [key, public]
    Default: key
  SignIn:
    Description: How people sign in from an MCP client. "key" is by pasting an API key; "oidc" is also at your provider.
    Type: String
    AllowedValues: [key, oidc, "off"]
    Default: key
  OidcIssuer:
    Description: The issuer of your OpenID Connect provider, exactly as the provider writes it.
    Type: String
    AllowedPattern: ^$|^https://[^?# ]+$|^http://127\.0\.0\.1:[0-9]+$
    Default: ""
  OidcClientId:
    Description: The client id that the provider gave to Frontdesk.
    Type: String
    Default: ""
  OidcSecret:
    Description: The name of the secret in Secrets Manager that holds the client secret, if there is one.
    Type: String
    AllowedPattern: ^[A-Za-z0-9/_+=.@-]*$
    Default: ""
  OidcScopes:
    Description: The scopes to ask the provider for, joined by commas.
    Type: String
    Default: openid,email,profile
  OidcDays:
    Description: How long a sign-in at the provider lasts. Frontdesk learns that someone has left only when it ends.
    Type: Number
    MinValue: 1
    MaxValue: 90
    Default: 7
  Namespace:
    Description: Names the gateway's keys, grants and tools. Choose it before you make keys.
    Type: String
    AllowedPattern: ^[a-z][a-z0-9-]{0,23}$
    Default: frontdesk
  ToolNames:
    Description: How the gateway lists its tools, as NS_tool or NS.tool. Both can be called.
    Type: String
    AllowedValues: [underscore, dotted]
    Default: underscore
  BackendPrefix:
    Description: Capabilities can use only Lambda functions and secrets whose names start with this. Give each stack its own.
    Type: String
    AllowedPattern: ^[A-Za-z0-9_-]{4,40}$
    Default: frontdesk-backend-
  StorageLimitGiB:
    Description: The most that one organisation may store in assets.
    Type: Number
    MinValue: 1
    Default: 100
  AuditDays:
    Description: How long audit records are kept.
    Type: Number
    MinValue: 1
    Default: 90
  DomainName:
    Description: A custom domain, such as agents.example.com. Needs CertificateArn.
    Type: String
    AllowedPattern: ^$|^([a-z0-9-]+\.)+[a-z0-9-]+$
    Default: ""
  CertificateArn:
    Description: An ACM certificate for DomainName, in this region.
    Type: String
    Default: ""
  AlarmEmail:
    Description: Where alarms are sent.
    Type: String
    AllowedPattern: ^$|^[^@ ]+@[^@ ]+$
    Default: ""
  QueryLogging:
    Description: Whether the text of searches is logged.
    Type: String
    AllowedValues: ["off", "on"]
    Default: "off"
  LogDays:
    Description: How long logs are kept.
    Type: Number
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
    Default: 30
  RequestsPerSecond:
    Description: API Gateway answers 429 past this rate, for the docs and for the gateway separately.
    Type: Number
    MinValue: 1
    MaxValue: 5000 # It is also the burst limit, and API Gateway allows no more.
    Default: 200
  WorkerConcurrency:
    Description: How many tasks run at once. One with a Lambda backend runs two functions, and a new account may run only 10.
    Type: Number
    MinValue: 2
    MaxValue: 1000
    Default: 2
  DocsMemory:
    Description: The docs function's memory in MB. 1769 gives it one whole CPU.
    Type: Number
    MinValue: 512
    MaxValue: 10240
    Default: 1769
  DocsStorage:
    Description: The docs function's disk in MB. It holds two releases while one replaces the other.
    Type: Number
    MinValue: 512
    MaxValue: 10240
    Default: 2048
  Architecture:
    Description: The functions' processor. arm64 costs a fifth less.
    Type: String
    AllowedValues: [x86_64, arm64]
    Default: x86_64
  SemanticSearch:
    Description: Whether the docs function can run an embedding model. `sam build` needs this and Architecture too.
    Type: String
    AllowedValues: ["off", "on"]
    Default: "off"
  OpenSearchUrl:
    Description: An OpenSearch domain or Serverless collection to search in place of the built-in engine.
    Type: String
    AllowedPattern: ^$|^https?://[^/ ]+/?$
    Default: ""
  OpenSearchArn:
    Description: The ARN of that domain or collection.
    Type: String
    AllowedPattern: ^$|^arn:[a-z-]+:(es|aoss):[a-z0-9-]+:[0-9]{12}:(domain|collection)/[a-z0-9-]+$
    Default: ""

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn.
  OidcIsComplete:
    RuleCondition: !Equals [!Ref SignIn, oidc]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref OidcIssuer, ""]], !Not [!Equals [!Ref OidcClientId, ""]]]
        AssertDescription: SignIn=oidc needs OidcIssuer and OidcClientId.
  OpenSearchIsComplete:
    RuleCondition: !Not [!Equals [!Ref OpenSearchUrl, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref OpenSearchArn, ""]]
        AssertDescription: OpenSearchUrl needs OpenSearchArn.
      - Assert: !Equals [!Ref SemanticSearch, "off"]
        AssertDescription: SemanticSearch works with the built-in engine only, not with OpenSearch.

Conditions:
  HasDomain: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  UsesOpenSearch: !And [!Not [!Equals [!Ref OpenSearchUrl, ""]], !Not [!Equals [!Ref OpenSearchArn, ""]]]
  HasSignIn: !Not [!Equals [!Ref SignIn, "off"]]
  HasOidcIssuer: !Not [!Equals [!Ref OidcIssuer, ""]]
  HasOidcSecret: !Not [!Equals [!Ref OidcSecret, ""]]
  OnX86: !Equals [!Ref Architecture, x86_64]
  OnArm: !Equals [!Ref Architecture, arm64]
  SemanticOnX86: !And [!Equals [!Ref SemanticSearch, "on"], !Condition OnX86]
  SemanticOnArm: !And [!Equals [!Ref SemanticSearch, "on"], !Condition OnArm]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [!Ref Architecture]
    Timeout: 29 # API Gateway waits 30 s
    Layers: [!Ref CoreLayer, !If [OnArm, !Ref ArmLayer, !Ref X86Layer]]
    LoggingConfig: {LogGroup: !Ref FunctionLogs}
    Environment:
      Variables:
        STACK_NAME: !Ref AWS::StackName
        NAMESPACE: !Ref Namespace
        DOCS_ACCESS: !Ref DocsAccess
        TOOL_NAMES: !Ref ToolNames
        BACKEND_PREFIX: !Ref BackendPrefix
        STORAGE_LIMIT_GIB: !Ref StorageLimitGiB
        AUDIT_DAYS: !Ref AuditDays
        QUERY_LOGGING: !Ref QueryLogging
        PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", ""] # empty: the host that each request came to
        DOCS_BUCKET: !Ref DocsBucket
        DATA_BUCKET: !Ref DataBucket
        ACCESS_TABLE: !Ref AccessTable
        USAGE_TABLE: !Ref UsageTable
        AUDIT_TABLE: !Ref AuditTable
        WORK_TABLE: !Ref WorkTable
        SIGN_IN: !Ref SignIn
        OIDC_ISSUER: !Ref OidcIssuer
        SIGN_IN_TABLE: !Ref SignInTable
        TASK_QUEUE_URL: !Ref TaskQueue
        # These two are for `sam local`, which passes only variables that are declared.
        SANDBOX_URL: ""
        SANDBOX_SECRET: ""

Resources:
  # ---------------------------------------------------------------- The API

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  Stage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default # any other name would move /.well-known off the root
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref RequestsPerSecond, ThrottlingBurstLimit: !Ref RequestsPerSecond}
      AccessLogSettings:
        DestinationArn: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${AccessLogs}
        Format: >-
          {"request_id":"$context.requestId","time":"$context.requestTime","ip":"$context.identity.sourceIp",
          "method":"$context.httpMethod","route":"$context.routeKey","status":"$context.status",
          "bytes":"$context.responseLength","ms":"$context.responseLatency","error":"$context.error.message",
          "lambda_status":"$context.integration.integrationStatus","lambda_error":"$context.integrationErrorMessage"}

  DocsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${DocsIntegration}

  DocsIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      PayloadFormatVersion: "2.0"
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${DocsFunction.Arn}/invocations

  DocsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref DocsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  GatewayRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/open/{proxy+}
      Target: !Sub integrations/${GatewayIntegration}

  GatewayIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      PayloadFormatVersion: "2.0"
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${GatewayFunction.Arn}/invocations

  GatewayPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref GatewayFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  SignInRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasSignIn
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/open/oauth/{action}
      Target: !Sub integrations/${SignInIntegration}

  ResourceMetadataRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasSignIn
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /.well-known/oauth-protected-resource/{proxy+}
      Target: !Sub integrations/${SignInIntegration}

  ServerMetadataRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasSignIn
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /.well-known/oauth-authorization-server
      Target: !Sub integrations/${SignInIntegration}

  ServerMetadataWithPathRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasSignIn
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /.well-known/oauth-authorization-server/{proxy+}
      Target: !Sub integrations/${SignInIntegration}

  SignInIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      PayloadFormatVersion: "2.0"
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${SignInFunction.Arn}/invocations

  SignInPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SignInFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*

  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - {CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2}

  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties: {ApiId: !Ref Api, DomainName: !Ref Domain, Stage: !Ref Stage}

  # ---------------------------------------------------------------- Code

  DocsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: functions}
    Properties:
      Description: Serves the docs over MCP and HTTP
      CodeUri: functions/docs
      Handler: frontdesk.hosting.handlers.docs.handler
      Role: !GetAtt DocsRole.Arn
      MemorySize: !Ref DocsMemory
      EphemeralStorage: {Size: !Ref DocsStorage}
      Layers: !If # whole lists, since `sam local` drops every layer of a list that has AWS::NoValue
        - UsesOpenSearch
        - [!Ref CoreLayer, !If [OnArm, !Ref ArmLayer, !Ref X86Layer], !Ref OpenSearchLayer]
        - !If
          - SemanticOnX86
          - [!Ref CoreLayer, !Ref X86Layer, !Ref SemanticX86Layer]
          - !If
            - SemanticOnArm
            - [!Ref CoreLayer, !Ref ArmLayer, !Ref SemanticArmLayer]
            - [!Ref CoreLayer, !If [OnArm, !Ref ArmLayer, !Ref X86Layer]]
      Environment:
        Variables:
          OPENSEARCH_URL: !Ref OpenSearchUrl
          MALLOC_ARENA_MAX: "1" # Otherwise each download thread keeps the memory that it has freed.

  GatewayFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: functions}
    Properties:
      Description: Checks keys, runs capabilities and keeps assets
      CodeUri: functions/gateway
      Handler: frontdesk.hosting.handlers.gateway.handler
      Role: !GetAtt GatewayRole.Arn
      MemorySize: 1024

  SignInFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: functions}
    Properties:
      Description: Signs people in from their MCP clients
      CodeUri: functions/signin
      Handler: frontdesk.hosting.handlers.signin.handler
      Role: !GetAtt SignInRole.Arn
      MemorySize: 1024
      Layers: !If
        - OnArm
        - [!Ref CoreLayer, !Ref ArmLayer, !Ref SignInArmLayer]
        - [!Ref CoreLayer, !Ref X86Layer, !Ref SignInX86Layer]
      Environment:
        Variables:
          OIDC_CLIENT_ID: !Ref OidcClientId
          OIDC_SECRET_NAME: !Ref OidcSecret
          OIDC_SCOPES: !Ref OidcScopes
          OIDC_DAYS: !Ref OidcDays

  WorkerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: functions}
    Properties:
      Description: Runs queued tasks, and settles what is overdue
      CodeUri: functions/worker
      Handler: frontdesk.hosting.handlers.worker.handler
      Role: !GetAtt WorkerRole.Arn
      MemorySize: 512
      Timeout: 900
      RecursiveLoop: Allow # polls and retries go back on the queue, and Lambda would end them at the 16th
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60} # the next sweep is the retry
      Environment:
        Variables:
          PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
      Events:
        Tasks:
          Type: SQS
          Properties:
            Queue: !GetAtt TaskQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref WorkerConcurrency}
        Sweep:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      RetentionPolicy: Delete

  # SAM passes only the layer's name to make, so each architecture has a layer. Both are always built.
  X86Layer:
    Type: AWS::Serverless::LayerVersion
    Condition: OnX86
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-x86_64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  ArmLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: OnArm
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-arm64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  SignInX86Layer:
    Type: AWS::Serverless::LayerVersion
    Condition: OnX86
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-signin-x86_64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  SignInArmLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: OnArm
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-signin-arm64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  OpenSearchLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: UsesOpenSearch
    Metadata: {BuildMethod: makefile}
    Properties:
      LayerName: !Sub ${AWS::StackName}-opensearch
      ContentUri: layers/packages
      RetentionPolicy: Delete

  # These are large, so they are built only when chosen.
  SemanticX86Layer:
    Type: AWS::Serverless::LayerVersion
    Condition: SemanticOnX86
    Metadata: {BuildMethod: makefile, SkipBuild: !If [SemanticOnX86, false, true]}
    Properties:
      LayerName: !Sub ${AWS::StackName}-semantic-x86_64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  SemanticArmLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: SemanticOnArm
    Metadata: {BuildMethod: makefile, SkipBuild: !If [SemanticOnArm, false, true]}
    Properties:
      LayerName: !Sub ${AWS::StackName}-semantic-arm64
      ContentUri: layers/packages
      RetentionPolicy: Delete

  # ---------------------------------------------------------------- Roles
  # No function can change a key, a grant or a capability, or alter an audit record.

  DocsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: docs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt FunctionLogs.Arn}
              - {Effect: Allow, Action: "s3:GetObject", Resource: !Sub "${DocsBucket.Arn}/*"}
              # Without this, S3 reports a missing object as forbidden.
              - {Effect: Allow, Action: "s3:ListBucket", Resource: !GetAtt DocsBucket.Arn}
              - Effect: Allow
                Action: ["s3:PutObject", "s3:AbortMultipartUpload"]
                Resource: !Sub ${DocsBucket.Arn}/derived/*
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem"], Resource: !GetAtt AccessTable.Arn}
              - {Effect: Allow, Action: "dynamodb:BatchGetItem", Resource: !GetAtt SignInTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem", "dynamodb:UpdateItem"], Resource: !GetAtt UsageTable.Arn}
              - !If
                - UsesOpenSearch
                - Effect: Allow
                  Action: ["es:ESHttpGet", "es:ESHttpPost"]
                  Resource:
                    - !Sub ${OpenSearchArn}/frontdesk-*/_search
                    - !Sub ${OpenSearchArn}/frontdesk-*/_msearch
                - !Ref AWS::NoValue
              # What this allows in a collection is set by its data access policy.
              - !If
                - UsesOpenSearch
                - {Effect: Allow, Action: "aoss:APIAccessAll", Resource: !Ref OpenSearchArn}
                - !Ref AWS::NoValue

  GatewayRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref WorkPolicy]
      Policies:
        - PolicyName: gateway
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem", "dynamodb:Query"], Resource: !GetAtt UsageTable.Arn}
              - Effect: Allow
                Action: "s3:ListMultipartUploadParts"
                Resource: !Sub ${DataBucket.Arn}/assets/*

  SignInRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}
      Policies:
        - PolicyName: signin
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt FunctionLogs.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"]
                Resource: !GetAtt AccessTable.Arn
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt SignInTable.Arn
              - {Effect: Allow, Action: "dynamodb:PutItem", Resource: !GetAtt AuditTable.Arn}
              # This object says where the docs' MCP route is. Without ListBucket, S3 reports a missing one as forbidden.
              - {Effect: Allow, Action: "s3:GetObject", Resource: !Sub "${DocsBucket.Arn}/live.json"}
              - {Effect: Allow, Action: "s3:ListBucket", Resource: !GetAtt DocsBucket.Arn}
              - !If
                - HasOidcSecret
                - Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${OidcSecret}-??????
                - !Ref AWS::NoValue

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref WorkPolicy]
      Policies:
        - PolicyName: worker
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: !GetAtt TaskQueue.Arn
              - {Effect: Allow, Action: "dynamodb:Query", Resource: !Sub "${WorkTable.Arn}/index/due"}

  WorkPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What Frontdesk's gateway and worker both do
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt FunctionLogs.Arn}
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"]
            Resource: [!GetAtt AccessTable.Arn, !GetAtt WorkTable.Arn]
          - Effect: Allow
            Action: ["dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
            Resource: !GetAtt WorkTable.Arn
          - {Effect: Allow, Action: "dynamodb:BatchGetItem", Resource: !GetAtt SignInTable.Arn}
          - {Effect: Allow, Action: "dynamodb:PutItem", Resource: !GetAtt AuditTable.Arn}
          - {Effect: Allow, Action: "dynamodb:UpdateItem", Resource: !GetAtt UsageTable.Arn}
          - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt TaskQueue.Arn}
          - {Effect: Allow, Action: ["s3:ListBucket", "s3:ListBucketMultipartUploads"], Resource: !GetAtt DataBucket.Arn}
          - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${DataBucket.Arn}/tasks/*"}
          - Effect: Allow
            Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"]
            Resource: !Sub ${DataBucket.Arn}/assets/*
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${BackendPrefix}*
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${BackendPrefix}*
          - Effect: Allow # for such a secret under a key of the owner's
            Action: kms:Decrypt
            Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
            Condition:
              StringEquals:
                kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
              StringLike:
                kms:EncryptionContext:SecretARN: !Sub arn:${AWS::Partition}:secretsmanager:*:secret:${BackendPrefix}*

  # ---------------------------------------------------------------- Data
  # Buckets and tables outlive the stack.

  DocsBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          - {Id: derived, Status: Enabled, Prefix: derived/, ExpirationInDays: 30}
          - {Id: parts, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}
      CorsConfiguration: # lets a browser follow the redirect to a large document; the signature still grants access
        CorsRules:
          - {AllowedOrigins: ["*"], AllowedMethods: [GET, HEAD], AllowedHeaders: ["*"], ExposedHeaders: [ETag]}

  DataBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          - {Id: tasks, Status: Enabled, Prefix: tasks/, ExpirationInDays: 15}
          - {Id: parts, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 30}}
      CorsConfiguration: # lets a browser use a signed URL; the signature is still what grants access
        CorsRules:
          - {AllowedOrigins: ["*"], AllowedMethods: [GET, PUT], AllowedHeaders: ["*"], ExposedHeaders: [ETag]}

  DocsBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref DocsBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt DocsBucket.Arn, !Sub "${DocsBucket.Arn}/*"]
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  DataBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref DataBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt DataBucket.Arn, !Sub "${DataBucket.Arn}/*"]
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  AccessTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  UsageTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  AuditTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  SignInTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  WorkTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: duePk, AttributeType: S}
        - {AttributeName: dueAt, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - {AttributeName: duePk, KeyType: HASH}
            - {AttributeName: dueAt, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  TaskQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 5400 # six times the worker's timeout, as Lambda advises
      MessageRetentionPeriod: 345600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5}

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # ---------------------------------------------------------------- Logs and alarms

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogDays}

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      # Under this prefix, many stacks share one entry in the account's size-limited log policy.
      LogGroupName: !Sub /aws/vendedlogs/${AWS::StackName}-${Api}
      RetentionInDays: !Ref LogDays

  # API Gateway has no metric for these. A key's own 429 comes from a function, so it is left out.
  ThrottledRequests:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref AccessLogs
      FilterPattern: '{ $.status = "429" && $.lambda_status != "200" }'
      MetricTransformations:
        - {MetricNamespace: Frontdesk, MetricName: !Sub "${AWS::StackName}-Throttles", MetricValue: "1"}

  AlarmTopic:
    Type: AWS::SNS::Topic
    Condition: HasAlarmEmail
    Properties:
      Subscription:
        - {Protocol: email, Endpoint: !Ref AlarmEmail}

  FaultsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Frontdesk could not finish a request or a task. Search the function logs for "fault".
      Namespace: Frontdesk
      MetricName: Faults
      Dimensions:
        - Name: stack
          Value: !Ref AWS::StackName
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Callers keep getting 5xx answers. The access logs say why.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  WorkerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The worker crashed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref WorkerFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  ApiThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Callers are being turned away. Raise RequestsPerSecond if they are yours.
      Namespace: Frontdesk
      MetricName: !Sub ${AWS::StackName}-Throttles
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  LambdaThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Functions in this account are being throttled. Raise its Lambda concurrency quota.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A task's message failed five times.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  OldTasksAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A task has been on the queue for over half an hour. Unless the worker failed, raise WorkerConcurrency.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt TaskQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmEmail, [!Ref AlarmTopic], []]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "properties": {"title": "Calls by tool", "region": "${AWS::Region}", "metrics": [
            [{"id": "calls", "expression": "SEARCH('{Frontdesk,stack,operation} stack=\"${AWS::StackName}\" MetricName=\"Latency\"', 'SampleCount')"}]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Milliseconds by tool, p95", "region": "${AWS::Region}", "metrics": [
            [{"id": "latency", "expression": "SEARCH('{Frontdesk,stack,operation} stack=\"${AWS::StackName}\" MetricName=\"Latency\"', 'p95')"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Failures", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["Frontdesk", "Faults", "stack", "${AWS::StackName}"],
            ["Frontdesk", "Refusals", "stack", "${AWS::StackName}"],
            ["Frontdesk", "${AWS::StackName}-Throttles"],
            ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Searches", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["Frontdesk", "EmptySearches", "stack", "${AWS::StackName}", {"stat": "SampleCount", "label": "all"}],
            ["Frontdesk", "EmptySearches", "stack", "${AWS::StackName}", {"label": "found nothing"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Tasks", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${TaskQueue.QueueName}", {"label": "waiting"}],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}", {"label": "dead letters"}],
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${TaskQueue.QueueName}", {"label": "oldest, seconds", "yAxis": "right"}]]}},
          {"type": "log", "width": 12, "properties": {"title": "Searches that found nothing (needs QueryLogging=on)", "region": "${AWS::Region}",
            "query": "SOURCE '${FunctionLogs}' | filter hits = 0 and ispresent(query) | stats count(*) as searches by query | sort searches desc | limit 50"}},
          {"type": "log", "width": 12, "properties": {"title": "Latest errors", "region": "${AWS::Region}",
            "query": "SOURCE '${FunctionLogs}' | filter level = 'ERROR' | fields @timestamp, request_id, message, exception_name | sort @timestamp desc | limit 50"}}
        ]}

Outputs:
  Url:
    Description: Open it to see what to do next
    Value: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
  DomainTarget:
    Condition: HasDomain
    Description: Point DomainName here with a CNAME or alias record
    Value: !GetAtt Domain.RegionalDomainName
  DocsRoleArn: {Value: !GetAtt DocsRole.Arn}
  DocsAccess: {Value: !Ref DocsAccess}
  SignIn: {Value: !Ref SignIn}
  OidcIssuer: {Condition: HasOidcIssuer, Value: !Ref OidcIssuer}
  Namespace: {Value: !Ref Namespace}
  BackendPrefix: {Value: !Ref BackendPrefix}
  AuditDays: {Value: !Ref AuditDays}
  DocsFunction: {Value: !Ref DocsFunction}
  GatewayFunction: {Value: !Ref GatewayFunction}
  SignInFunction: {Value: !Ref SignInFunction}
  WorkerFunction: {Value: !Ref WorkerFunction}
  DocsBucket: {Value: !Ref DocsBucket}
  DataBucket: {Value: !Ref DataBucket}
  AccessTable: {Value: !Ref AccessTable}
  UsageTable: {Value: !Ref UsageTable}
  AuditTable: {Value: !Ref AuditTable}
  WorkTable: {Value: !Ref WorkTable}
  SignInTable: {Value: !Ref SignInTable}
  TaskQueue: {Value: !Ref TaskQueue}
  DeadLetterQueue: {Value: !Ref DeadLetterQueue}
  FunctionLogs: {Value: !Ref FunctionLogs}
  Dashboard: {Value: !Ref Dashboard}
