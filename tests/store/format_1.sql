-- A database as release 0.1.0 wrote it: one run stored as rows, and the same run packed.
PRAGMA page_size = 65536;
PRAGMA application_id = 1382376303;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE runs(
  run INTEGER PRIMARY KEY, pipeline TEXT NOT NULL, label TEXT,
  status TEXT NOT NULL, -- running, done, interrupted or failed
  message TEXT, started TEXT NOT NULL, -- UTC
  backend TEXT, device TEXT, host TEXT, version TEXT NOT NULL, storage TEXT NOT NULL,
  shard INTEGER, n_shards INTEGER,
  events INTEGER NOT NULL DEFAULT 0, failed_events INTEGER NOT NULL DEFAULT 0,
  wall_s REAL NOT NULL DEFAULT 0, output_hash TEXT,
  options TEXT, config TEXT -- YAML
);
INSERT INTO runs VALUES(1,'sample',NULL,'done',NULL,'2026-01-01 00:00:00','cpu','none','node1','0.1.0','rows',NULL,NULL,1,0,2.0,'c420f4d53d5ed2200d73fbefaf2fc556',replace('seed: 1\n','\n',char(10)),replace('min_energy: 0\n','\n',char(10)));
INSERT INTO runs VALUES(2,'sample',NULL,'done',NULL,'2026-01-01 00:00:00','cpu','none','node1','0.1.0','packed',NULL,NULL,1,0,2.0,'c420f4d53d5ed2200d73fbefaf2fc556',replace('seed: 1\n','\n',char(10)),replace('min_energy: 0\n','\n',char(10)));
CREATE TABLE inputs(
  run INTEGER, path TEXT, hash TEXT, rows INTEGER,
  PRIMARY KEY(run, path)) WITHOUT ROWID;
INSERT INTO inputs VALUES(1,'events.csv','00000000000000020000000000000001',7);
INSERT INTO inputs VALUES(2,'events.csv','00000000000000020000000000000001',7);
CREATE TABLE nodes(
  run INTEGER, position INTEGER, -- upstream first
  node TEXT NOT NULL, module TEXT NOT NULL, inputs TEXT, -- separated by spaces
  PRIMARY KEY(run, position)) WITHOUT ROWID;
INSERT INTO nodes VALUES(1,0,'read','read','');
INSERT INTO nodes VALUES(1,1,'find','finder','read');
INSERT INTO nodes VALUES(2,0,'read','read','');
INSERT INTO nodes VALUES(2,1,'find','finder','read');
CREATE TABLE cuts(
  run INTEGER, node TEXT, name TEXT, key TEXT, -- '' for a lone value
  value, unit TEXT,
  PRIMARY KEY(run, node, name, key)) WITHOUT ROWID;
INSERT INTO cuts VALUES(1,'find','min_energy','',0,'GeV');
INSERT INTO cuts VALUES(1,'find','rule','a.b','v13','');
INSERT INTO cuts VALUES(2,'find','min_energy','',0,'GeV');
INSERT INTO cuts VALUES(2,'find','rule','a.b','v13','');
CREATE TABLE events(
  run INTEGER, event INTEGER, input TEXT,
  status TEXT NOT NULL, -- done or failed
  message TEXT, hash TEXT,
  PRIMARY KEY(run, event)) WITHOUT ROWID;
INSERT INTO events VALUES(1,100,'events.csv','done',NULL,'00000000000000020000000000000064');
INSERT INTO events VALUES(2,100,'events.csv','done',NULL,'00000000000000020000000000000064');
CREATE TABLE counts(
  run INTEGER, event INTEGER, node TEXT, name TEXT, value INTEGER NOT NULL,
  PRIMARY KEY(run, event, node, name)) WITHOUT ROWID;
INSERT INTO counts VALUES(1,100,'find','rows',2);
INSERT INTO counts VALUES(2,100,'find','rows',2);
CREATE TABLE node_hashes(
  run INTEGER, event INTEGER, node TEXT, hash TEXT NOT NULL,
  PRIMARY KEY(run, event, node)) WITHOUT ROWID;
CREATE TABLE timings(
  run INTEGER NOT NULL, shard INTEGER, batch INTEGER NOT NULL, node TEXT NOT NULL,
  stream INTEGER NOT NULL, -- -1 is the writer
  start_ms REAL, duration_ms REAL);
INSERT INTO timings VALUES(1,NULL,100,'find',0,100.0,0.5);
INSERT INTO timings VALUES(1,NULL,100,'write',-1,100.49999999999999999,0.25);
INSERT INTO timings VALUES(2,NULL,100,'find',0,100.0,0.5);
INSERT INTO timings VALUES(2,NULL,100,'write',-1,100.49999999999999999,0.25);
CREATE TABLE cutflow(
  run INTEGER, node TEXT, key TEXT, step INTEGER, cut TEXT NOT NULL,
  tested INTEGER NOT NULL, passed INTEGER NOT NULL,
  PRIMARY KEY(run, node, key, step)) WITHOUT ROWID;
INSERT INTO cutflow VALUES(1,'find','',0,'exists',2,2);
INSERT INTO cutflow VALUES(1,'find','',1,'min_energy',2,2);
INSERT INTO cutflow VALUES(2,'find','',0,'exists',2,2);
INSERT INTO cutflow VALUES(2,'find','',1,'min_energy',2,2);
CREATE TABLE metrics(
  run INTEGER, node TEXT, name TEXT,
  value REAL, error REAL, unit TEXT,
  kind TEXT NOT NULL, -- ratio, mean or width
  numerator INTEGER NOT NULL, -- successes, or the sum of values times scale
  denominator INTEGER NOT NULL, -- trials, or the number of values
  sum_squares INTEGER NOT NULL, scale REAL NOT NULL,
  position INTEGER NOT NULL,
  PRIMARY KEY(run, node, name)) WITHOUT ROWID;
INSERT INTO metrics VALUES(1,'find','kept',1.0,0.0,'','ratio',2,2,0,1.0,0);
INSERT INTO metrics VALUES(1,'find','mean_energy',0.75,0.35355339059327373085,'GeV','mean',6,2,26,4.0,1);
INSERT INTO metrics VALUES(2,'find','kept',1.0,0.0,'','ratio',2,2,0,1.0,0);
INSERT INTO metrics VALUES(2,'find','mean_energy',0.75,0.35355339059327373085,'GeV','mean',6,2,26,4.0,1);
CREATE TABLE metric_bins(
  run INTEGER, node TEXT, name TEXT, axis TEXT, low REAL, high REAL,
  value REAL, error REAL, unit TEXT,
  kind TEXT NOT NULL, -- ratio, mean or width
  numerator INTEGER NOT NULL, -- successes, or the sum of values times scale
  denominator INTEGER NOT NULL, -- trials, or the number of values
  sum_squares INTEGER NOT NULL, scale REAL NOT NULL,
  position INTEGER NOT NULL,
  PRIMARY KEY(run, node, name, axis, low)) WITHOUT ROWID;
INSERT INTO metric_bins VALUES(1,'find','spread','eta',0.0,1.0,0.5,0.25,'','width',6,2,26,4.0,2);
INSERT INTO metric_bins VALUES(2,'find','spread','eta',0.0,1.0,0.5,0.25,'','width',6,2,26,4.0,2);
CREATE TABLE figures(
  run INTEGER, name TEXT, value REAL, unit TEXT,
  PRIMARY KEY(run, name)) WITHOUT ROWID;
INSERT INTO figures VALUES(1,'peak_memory',1000000.0,'bytes');
INSERT INTO figures VALUES(2,'peak_memory',1000000.0,'bytes');
CREATE TABLE outputs(
  run INTEGER, table_name TEXT, node TEXT,
  storage TEXT NOT NULL, -- rows or packed
  meaning TEXT,
  PRIMARY KEY(run, table_name, node)) WITHOUT ROWID;
INSERT INTO outputs VALUES(1,'blob_parts','find','rows','two to a blob');
INSERT INTO outputs VALUES(1,'blobs','find','rows','made-up objects');
INSERT INTO outputs VALUES(2,'blob_parts','find','packed','two to a blob');
INSERT INTO outputs VALUES(2,'blobs','find','packed','made-up objects');
CREATE TABLE output_columns(
  run INTEGER, table_name TEXT, node TEXT, position INTEGER, name TEXT NOT NULL,
  type TEXT NOT NULL, -- numpy's name for it
  role TEXT NOT NULL, -- row_number, key, value or nullable (NULL stands for -1)
  unit TEXT, meaning TEXT,
  PRIMARY KEY(run, table_name, node, position)) WITHOUT ROWID;
INSERT INTO output_columns VALUES(1,'blob_parts','find',0,'blob','int32','key','','its blob');
INSERT INTO output_columns VALUES(1,'blob_parts','find',1,'index','uint8','key','','a word of SQL');
INSERT INTO output_columns VALUES(1,'blob_parts','find',2,'weight','float32','value','','its share');
INSERT INTO output_columns VALUES(1,'blob_parts','find',3,'member','int32','value','','tells the blobs apart');
INSERT INTO output_columns VALUES(1,'blobs','find',0,'blob','int32','row_number','','number of the row within its event, from 0');
INSERT INTO output_columns VALUES(1,'blobs','find',1,'energy','float32','value','GeV','its energy');
INSERT INTO output_columns VALUES(1,'blobs','find',2,'mass','float64','value','GeV','NaN for the first blob, and -0 for the second');
INSERT INTO output_columns VALUES(1,'blobs','find',3,'parent','int16','nullable','','-1 for none');
INSERT INTO output_columns VALUES(1,'blobs','find',4,'charge','int8','value','e','-1 is a charge');
INSERT INTO output_columns VALUES(1,'blobs','find',5,'code','uint32','value','','above 2^31');
INSERT INTO output_columns VALUES(2,'blob_parts','find',0,'blob','int32','key','','its blob');
INSERT INTO output_columns VALUES(2,'blob_parts','find',1,'index','uint8','key','','a word of SQL');
INSERT INTO output_columns VALUES(2,'blob_parts','find',2,'weight','float32','value','','its share');
INSERT INTO output_columns VALUES(2,'blob_parts','find',3,'member','int32','value','','tells the blobs apart');
INSERT INTO output_columns VALUES(2,'blobs','find',0,'blob','int32','row_number','','number of the row within its event, from 0');
INSERT INTO output_columns VALUES(2,'blobs','find',1,'energy','float32','value','GeV','its energy');
INSERT INTO output_columns VALUES(2,'blobs','find',2,'mass','float64','value','GeV','NaN for the first blob, and -0 for the second');
INSERT INTO output_columns VALUES(2,'blobs','find',3,'parent','int16','nullable','','-1 for none');
INSERT INTO output_columns VALUES(2,'blobs','find',4,'charge','int8','value','e','-1 is a charge');
INSERT INTO output_columns VALUES(2,'blobs','find',5,'code','uint32','value','','above 2^31');
CREATE TABLE labels( -- names for the values of an output's integer column
  run INTEGER, node TEXT, table_name TEXT, column_name TEXT, value INTEGER, label TEXT,
  PRIMARY KEY(run, node, table_name, column_name, value)) WITHOUT ROWID;
INSERT INTO labels VALUES(1,'find','blob_parts','index',0,'light');
INSERT INTO labels VALUES(1,'find','blob_parts','index',1,'heavy');
INSERT INTO labels VALUES(2,'find','blob_parts','index',0,'light');
INSERT INTO labels VALUES(2,'find','blob_parts','index',1,'heavy');
CREATE TABLE packed_blocks(block INTEGER PRIMARY KEY, run INTEGER NOT NULL, data BLOB);
INSERT INTO packed_blocks VALUES(1,2,X'0000803e0000a03f000000000000f87f0000000000000080ffff0000ff0100286bee01286bee');
INSERT INTO packed_blocks VALUES(2,2,X'01000000000000000100000000000000010100000000403f0000403f0000803e0000803e01000000000000000100000000000000');
CREATE TABLE packed_events(
  table_name TEXT, run INTEGER, node TEXT, event INTEGER, rows INTEGER NOT NULL,
  block INTEGER NOT NULL, start INTEGER NOT NULL, -- in bytes, from 0
  PRIMARY KEY(table_name, run, node, event)) WITHOUT ROWID;
INSERT INTO packed_events VALUES('blob_parts',2,'find',100,4,2,0);
INSERT INTO packed_events VALUES('blobs',2,'find',100,2,1,0);
CREATE TABLE shards( -- the parts of a merged run
  run INTEGER, shard INTEGER, path TEXT, host TEXT, backend TEXT, device TEXT,
  status TEXT, started TEXT, events INTEGER, wall_s REAL,
  PRIMARY KEY(run, shard)) WITHOUT ROWID;
CREATE TABLE scan_points(
  run INTEGER, scan INTEGER NOT NULL, -- the run of the first point
  point INTEGER NOT NULL, parameter TEXT, value,
  PRIMARY KEY(run, parameter)) WITHOUT ROWID;
CREATE TABLE tune_points(
  run INTEGER PRIMARY KEY, tune INTEGER NOT NULL, -- the run of the first point
  point INTEGER NOT NULL, sample TEXT NOT NULL, -- train or test
  pareto INTEGER NOT NULL DEFAULT 0, chosen INTEGER NOT NULL DEFAULT 0);
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES('blobs','blobs','1000000 500000 500000 1000 1');
INSERT INTO sqlite_stat1 VALUES('blob_parts','blob_parts','1000000 500000 500000 1000 4 1');
CREATE TABLE IF NOT EXISTS "blobs"(run INTEGER, node TEXT, event INTEGER, "blob" INTEGER, "energy" REAL, "mass" REAL, "parent" INTEGER, "charge" INTEGER, "code" INTEGER, PRIMARY KEY(run, node, event, "blob")) WITHOUT ROWID;
INSERT INTO blobs VALUES(1,'find',100,0,0.25,NULL,NULL,-1,4000000000);
INSERT INTO blobs VALUES(1,'find',100,1,1.25,0.0,0,1,4000000001);
CREATE TABLE IF NOT EXISTS "blob_parts"(run INTEGER, node TEXT, event INTEGER, "blob" INTEGER, "index" INTEGER, "weight" REAL, "member" INTEGER, PRIMARY KEY(run, node, event, "blob", "index")) WITHOUT ROWID;
INSERT INTO blob_parts VALUES(1,'find',100,0,0,0.25,0);
INSERT INTO blob_parts VALUES(1,'find',100,0,1,0.75,0);
INSERT INTO blob_parts VALUES(1,'find',100,1,0,0.25,1);
INSERT INTO blob_parts VALUES(1,'find',100,1,1,0.75,1);
CREATE INDEX timings_by_run ON timings(run);
COMMIT;
