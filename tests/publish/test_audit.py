def test_publishing_rolling_back_and_purging_are_audited(cloud, edition):
    for word in ("alpha", "beta", "beta"):
        cloud.succeed("publish", edition(word))
    second, first = [release["id"] for release in cloud.releases()]
    cloud.succeed("rollback")
    cloud.succeed("releases", "--purge", second)
    assert cloud.run("releases", "--purge", first).status == 1

    records = list(cloud.audit.newest_first("*"))[::-1]
    assert [(record["action"], record["details"]["release"]) for record in records] == [
        ("release.publish", first),
        ("release.publish", second),
        ("release.rollback", first),
        ("release.purge", second),
    ]
    assert all(record["actor"].startswith("admin:arn:aws:") for record in records)


def test_a_publisher_that_cannot_write_the_record_still_publishes_and_is_warned(cloud, edition):
    cloud.audit.table.client.delete_table(TableName=cloud.name)
    run = cloud.run("publish", edition("alpha"))
    assert (run.status, "has no audit record" in run.err, len(cloud.releases())) == (0, True, 1)
