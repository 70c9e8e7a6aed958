AWSTemplateFormatVersion: "2010-09-09"
Description: A role with which one branch of one GitHub repository can publish docs to Frontdesk, and do nothing else

# The account needs an IAM identity provider for token.actions.githubusercontent.com, with the audience sts.amazonaws.com.

Parameters:
  Subject:
    Description: >-
      The exact `sub` claim of the workflow's token. For a repository made since 15 July 2026 it holds the owner's and
      the repository's ids, as in repo:acme@123/docs@456:ref:refs/heads/main. For an older one that has not opted in,
      it is like repo:acme/docs:ref:refs/heads/main.
    Type: String
    AllowedPattern: ^repo:[^*?]+$
  FrontdeskStack:
    Type: String
    Default: frontdesk
  DocsBucket:
    Description: That stack's output of this name
    Type: String
  DocsFunction:
    Description: That stack's output of this name
    Type: String

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringEquals:
                token.actions.githubusercontent.com:aud: sts.amazonaws.com
                token.actions.githubusercontent.com:sub: !Ref Subject
      Policies:
        - PolicyName: publish
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: cloudformation:DescribeStacks
                Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${FrontdeskStack}/*
              - Effect: Allow # The function tries each release before it goes live.
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${DocsFunction}
              - Effect: Allow
                Action: ["s3:ListBucket", "s3:ListBucketVersions"]
                Resource: !Sub arn:${AWS::Partition}:s3:::${DocsBucket}
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:DeleteObjectVersion"]
                Resource: !Sub arn:${AWS::Partition}:s3:::${DocsBucket}/*
              - Effect: Allow # Each publish adds an audit record, among those that concern the whole stack.
                Action: dynamodb:PutItem
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${FrontdeskStack}-AuditTable-*
                Condition:
                  ForAllValues:StringEquals:
                    dynamodb:LeadingKeys: ["audit#*"]

Outputs:
  RoleArn:
    Value: !GetAtt Role.Arn
