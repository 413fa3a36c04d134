-- A store as format 1 wrote it. Every later release must open it, so never regenerate it.
PRAGMA application_id = 1349086319;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            kind TEXT NOT NULL,
            at REAL NOT NULL,
            body TEXT NOT NULL,
            elements BLOB
        );
INSERT INTO "events" VALUES(1,'f1','run_started',1699999900.0,'{"run_id":"f1","step":0,"at":1699999900.0,"kind":"run_started","task":"Save the note","desktop":"sandbox","model":"test:model","options":{},"parent_id":null,"resumed":false,"recorded":false}',NULL);
INSERT INTO "events" VALUES(2,'f1','person_needed',1699999901.0,'{"run_id":"f1","step":0,"at":1699999901.0,"kind":"person_needed","action":"shell(\"ls\")","question":"May I?"}',NULL);
INSERT INTO "events" VALUES(3,'f1','run_finished',1699999902.0,'{"run_id":"f1","step":0,"at":1699999902.0,"kind":"run_finished","result":{"run_id":"f1","task":"","status":"halted","reason":"","summary":"","outputs":{},"steps":0,"replayed_steps":0,"healed_steps":0,"model_calls":0,"input_tokens":0,"output_tokens":0,"cost_usd":null,"seconds":0.0,"report":null}}',NULL);
INSERT INTO "events" VALUES(4,'f1','run_started',1700000000.0,'{"run_id":"f1","step":0,"at":1700000000.0,"kind":"run_started","task":"Save the note","desktop":"Save the note","model":"Save the note","options":{"open":["Save the note"]},"parent_id":null,"resumed":true,"recorded":false}',NULL);
INSERT INTO "events" VALUES(5,'f1','noticed',1700000001.0,'{"run_id":"f1","step":0,"at":1700000001.0,"kind":"noticed","text":"Save the note"}',NULL);
INSERT INTO "events" VALUES(6,'f1','observed',1700000002.0,'{"run_id":"f1","step":1,"at":1700000002.0,"observation":"o1","snapshot":{"size":[320,200],"windows":[{"id":1,"title":"Save the note","box":[0,0,320,200],"frame":[0,0,320,200],"app":"editor","active":true}],"url":"Save the note"},"screenshot":{"digest":"804a01b7232d11c1538c16e7742a87486e8e4434b70c586ce01b1e9c5cd48160"},"kind":"observed"}',X'789C15C83B0A80301045D1ADC8ABA7889F42B20D4BB18866C48066C08C1F10F76EAC2EF7F40F76591916E3A12A1184E8B6FF3B7772A10B175194338F72C3F68DA1DA506BA8320321A9534E9931CB7424F6C87885E8E5822D09C1E7BCC3074AEA1F14');
INSERT INTO "events" VALUES(7,'f1','span_ended',1700000003.0,'{"run_id":"f1","step":1,"at":1700000003.0,"kind":"span_ended","name":"observe","seconds":0.25}',NULL);
INSERT INTO "events" VALUES(8,'f1','model_called',1700000004.0,'{"run_id":"f1","step":1,"at":1700000004.0,"kind":"model_called","role":"reasoning","model":"test:model","input_tokens":1000,"output_tokens":50,"cached_tokens":0,"cost_usd":0.01,"seconds":0.0}',NULL);
INSERT INTO "events" VALUES(9,'f1','span_ended',1700000005.0,'{"run_id":"f1","step":1,"at":1700000005.0,"kind":"span_ended","name":"model","seconds":1.5}',NULL);
INSERT INTO "events" VALUES(10,'f1','decided',1700000006.0,'{"run_id":"f1","step":1,"at":1700000006.0,"kind":"decided","observation":"o1","thought":"Save the note","actions":["Save the note"],"problem":""}',NULL);
INSERT INTO "events" VALUES(11,'f1','action_started',1700000007.0,'{"run_id":"f1","step":1,"at":1700000007.0,"name":"click","arguments":{"Save the note":"Save the note"},"text":"Save the note","targets":[{"role":"button","name":"Save the note","label":"","description":"","row":[],"section":"","window":"","app":"","source":"accessibility","patch":{"digest":"8cee2518ebda2b9ea0c425fcd700ad33a636486bb9a01e94c70cdcb8bf7d784a"},"box":[40,30,80,20],"offset":[2,3]}],"points":[[80,40]],"before":"o1","kind":"action_started"}',NULL);
INSERT INTO "events" VALUES(12,'f1','observed',1700000008.0,'{"run_id":"f1","step":1,"at":1700000008.0,"observation":"o2","snapshot":{"size":[320,200],"windows":[{"id":1,"title":"Save the note","box":[0,0,320,200],"frame":[0,0,320,200],"app":"editor","active":true}],"url":"Save the note"},"screenshot":{"digest":"58eb92220923a115c6cf968dd1dbc8d5c61f6df3b1168b7b45a04fc6d59264da"},"kind":"observed"}',X'789C15C83B0A80301045D1ADC8ABA7889F42B20D4BB18866C48066C08C1F10F76EAC2EF7F40F76591916E3A12A1184E8B6FF3B7772A10B175194338F72C3F68DA1DA506BA8320321A9534E9931CB7424F6C87885E8E5822D09C1E7BCC3074AEA1F14');
INSERT INTO "events" VALUES(13,'f1','action_finished',1700000009.0,'{"run_id":"f1","step":1,"at":1700000009.0,"name":"click","arguments":{"Save the note":"Save the note"},"text":"Save the note","targets":[{"role":"button","name":"Save the note","label":"","description":"","row":[],"section":"","window":"","app":"","source":"accessibility","patch":{"digest":"8cee2518ebda2b9ea0c425fcd700ad33a636486bb9a01e94c70cdcb8bf7d784a"},"box":[40,30,80,20],"offset":[2,3]}],"points":[[80,40]],"before":"o1","kind":"action_finished","outcome":"changed","detail":"Save the note","after":"o2","outputs":{"Save the note":"Save the note"},"evidence":{"digest":"c9ecefffdaea10ae7ab8ea55fd9c184a930083cd46449b7cdeafa3cdf794ab5d"}}',NULL);
INSERT INTO "events" VALUES(14,'f1','model_called',1700000010.0,'{"run_id":"f1","step":2,"at":1700000010.0,"kind":"model_called","role":"reasoning","model":"test:model","input_tokens":1000,"output_tokens":50,"cached_tokens":0,"cost_usd":0.01,"seconds":0.0}',NULL);
INSERT INTO "events" VALUES(15,'f1','decided',1700000011.0,'{"run_id":"f1","step":2,"at":1700000011.0,"kind":"decided","observation":"o2","thought":"Save the note","actions":["done()"],"problem":""}',NULL);
INSERT INTO "events" VALUES(16,'f1','action_finished',1700000012.0,'{"run_id":"f1","step":2,"at":1700000012.0,"name":"done","arguments":{},"text":"done()","targets":[],"points":[],"before":null,"kind":"action_finished","outcome":"confirmed","detail":"","after":null,"outputs":{},"evidence":null}',NULL);
INSERT INTO "events" VALUES(17,'f1','verified',1700000013.0,'{"run_id":"f1","step":2,"at":1700000013.0,"kind":"verified","channel":"check","passed":true,"reason":"Save the note","observation":null}',NULL);
INSERT INTO "events" VALUES(18,'f1','run_finished',1700000014.0,'{"run_id":"f1","step":2,"at":1700000014.0,"kind":"run_finished","result":{"run_id":"f1","task":"Save the note","status":"succeeded","reason":"","summary":"Save the note","outputs":{"Save the note":"Save the note","rows":[["Save the note"],["Save the note"]]},"steps":2,"replayed_steps":0,"healed_steps":0,"model_calls":2,"input_tokens":2000,"output_tokens":100,"cost_usd":0.02,"seconds":14.0,"report":null}}',NULL);
CREATE TABLE run_images (
            run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
            digest TEXT NOT NULL,
            PRIMARY KEY (run_id, digest)
        ) WITHOUT ROWID;
INSERT INTO "run_images" VALUES('f1','58eb92220923a115c6cf968dd1dbc8d5c61f6df3b1168b7b45a04fc6d59264da');
INSERT INTO "run_images" VALUES('f1','804a01b7232d11c1538c16e7742a87486e8e4434b70c586ce01b1e9c5cd48160');
INSERT INTO "run_images" VALUES('f1','8cee2518ebda2b9ea0c425fcd700ad33a636486bb9a01e94c70cdcb8bf7d784a');
INSERT INTO "run_images" VALUES('f1','c9ecefffdaea10ae7ab8ea55fd9c184a930083cd46449b7cdeafa3cdf794ab5d');
CREATE TABLE runs (id TEXT PRIMARY KEY, parent_id TEXT, started_at REAL NOT NULL);
INSERT INTO "runs" VALUES('f1',NULL,1700000000.0);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE INDEX events_by_run ON events (run_id, kind);
CREATE INDEX run_images_by_digest ON run_images (digest);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',18);
COMMIT;
