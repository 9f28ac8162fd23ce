-- The parts of a merged run, with their hosts and rates
SELECT shard, host, device, status, events, round(events / wall_s, 1) AS events_per_s, path
FROM shards
WHERE run = :run
ORDER BY shard;
