BEGIN TRANSACTION;
CREATE TABLE agent_names (
    worktree TEXT PRIMARY KEY,
    name     TEXT NOT NULL
);
INSERT INTO "agent_names" VALUES('/example/repo','ada');
CREATE TABLE anchors (
    project TEXT PRIMARY KEY,
    head    TEXT
);
INSERT INTO "anchors" VALUES('/example/repo','93df9e0702095f569b901163e74e3d8d8035177e');
CREATE TABLE bearer_tokens (
    sequence    INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL UNIQUE,
    agent       TEXT NOT NULL,
    issued_at   TEXT NOT NULL,
    revoked_at  TEXT
);
INSERT INTO "bearer_tokens" VALUES(1,'31c42a37ae6f5fe30e9bf48a001d42ee0c83b0829616c31b7ba0cdacf043f1a7','ada','2027-01-04T23:37:54.034Z',NULL);
CREATE TABLE committed_contracts (
    worktree    TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    records     TEXT NOT NULL
);
INSERT INTO "committed_contracts" VALUES('/example/repo','33188 2146495 36 1799105873723703484 1799105873723703484,,16877 2146556 4096 1799105873762853907 1799105873762853907,33188 2146596 22 1799105873770044080 1799105873770044080,33188 2146489 454 1799105873766853907 1799105873766853907,,,','[{"id": "c-d22bc286", "kind": "contract", "text": "Keep it small", "author": "mandatemarshal.toml", "source": "mandatemarshal.toml"}]');
CREATE TABLE conventions (
    id      TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    state   TEXT NOT NULL
);
INSERT INTO "conventions" VALUES('cv-6b0919a6','/example/repo','{"id":"cv-6b0919a6","worktree":"/example/repo","project":"/example/repo","openedAt":"2027-01-04T23:37:57.706Z","charter":{"objective":"Which?","criteria":["It answers the objective with the evidence in the packet.","It is the simplest design that keeps the invariants.","It can be shown wrong, and undone if it is."],"positions":2,"bounds":{"rounds":3,"concurrent":3,"births":15,"attempts":2,"deadline":"2027-01-11T23:37:57.655Z","ceilings":{"turns":60.0}},"rules":["[c1] Frozen (enforced: protects schema/; a change must pass `true`)","[m2] 請求は停止 (enforced: denies release; a pull request''s body must match /Tests/; on branches topic)","[c-d22bc286] Keep it small (advisory; from mandatemarshal.toml)"]},"rounds":[{"packet":{"digest":"sha256:0ba7ac2771389238f887c6275522916f5a3e0ce8d741e45484dc857df21f04b5","anchor":"4a620b4cd4cd14e22fdb88b8ebd77c899074c3a3","paths":["load.md"],"files":["load.md"]},"tasks":[{"id":"P1","phase":"positions","role":"author","basis":"sha256:fb64910b152ebcb9ac1698a69c5fab4c51597e0a96a5c2c850cc982de783935a","holder":"author-1","attempts":1,"content":{"proposal":"Keep the queue in SQLite, beside the workers.","invariants":["A job is claimed once."],"evidence":["load.md: one machine, 40 jobs a second"],"falsifier":"Workers wait over 100 ms for the write lock at peak."},"digest":"sha256:4d123a41fee931de508f366f7df6c238210aa0fc4cedc9908daf2b34ae42024a","requested":{"effort":"medium"}},{"id":"P2","phase":"positions","role":"author","basis":"sha256:fb64910b152ebcb9ac1698a69c5fab4c51597e0a96a5c2c850cc982de783935a","holder":"author-2","attempts":1,"content":{"proposal":"Move the queue to Postgres now, while it is small.","invariants":["A job is claimed once, from any machine."],"evidence":["load.md: a second site is possible"],"falsifier":"A year passes with every worker on one machine."},"digest":"sha256:d984c0ae5eb69628b7476ffcc8b819cd53701ce616355c13e832ce668b85321b","requested":{"effort":"medium"}},{"id":"R1","phase":"reviews","role":"reviewer","basis":"sha256:39e234790bb1516999f2d8ccb72f88da4799c9d8133ee2d0b8b6ebbc70b6e342","subject":"P1","holder":"reviewer-1","attempts":1,"content":{"steelman":{"thesisMechanism":"One file and one write lock are enough for one machine.","evidenceFalsifier":"The load is 40 jobs a second; long lock waits would refute it.","protectedOutcome":"Nobody has to operate a server."},"unresolvedTension":"Simplicity now against a migration later.","critique":"It names no point at which to move.","critiqueFalsifier":"The second site is called off.","narrowAmendment":"Name the trigger for moving.","ownConcession":"Today''s load does not need a server.","retainedDissent":"Moving a live queue later will cost more than starting on Postgres."},"digest":"sha256:ae12c822c88213689e70ac24c78346c19565b13cf4445dfdd9d97c47b79a72a2","requested":{"effort":"medium"}},{"id":"R2","phase":"reviews","role":"reviewer","basis":"sha256:39e234790bb1516999f2d8ccb72f88da4799c9d8133ee2d0b8b6ebbc70b6e342","subject":"P2","holder":"reviewer-2","attempts":1,"content":{"steelman":{"thesisMechanism":"Row locks let workers on any machine claim jobs.","evidenceFalsifier":"A second site may come; a year without one would refute it.","protectedOutcome":"No migration under pressure."},"unresolvedTension":"A certain cost against a possible one.","critique":"The second site is not planned, only possible.","critiqueFalsifier":"A date is set for it.","narrowAmendment":"Put the queue behind one interface instead.","ownConcession":"SQLite cannot serve two machines."},"digest":"sha256:10cfaa3650d6fee26dff4d52011bd429a66580e27c6eebb0c1e0bce04e434583","requested":{"effort":"medium"}},{"id":"E1","phase":"extraction","role":"manager","basis":"sha256:a05cd0e6ec9df5b75e361c61b2e48490cd08416b82ee4a1e572bc4f601e3a866","holder":"manager-1","attempts":1,"content":{"consensus":"SQLite carries today''s load, and cannot serve two machines.","conflicts":[{"topic":"When to pay for Postgres","sides":[{"position":"P1","stance":"When it is needed."},{"position":"P2","stance":"Now."}]}],"tickets":[{"target":"P1","request":"Name the trigger for moving."}]},"digest":"sha256:b0b0d1c575732bf7256825ef635805b2fbe9896c77c90479429f8fc168dacc8c","requested":{"effort":"medium"}},{"id":"T1","phase":"corrections","role":"corrector","basis":"sha256:16502c148cd48e4b177d300fea506ddce7c3ab3559bca2b7c85f9ce9f8502236","subject":"P1","request":"Name the trigger for moving.","holder":"corrector-1","attempts":1,"content":{"disposition":"ACCEPT","claimDelta":"Adds: move when a worker has to run on a second machine.","preservedInvariants":["A job is claimed once."],"evidenceRefs":["R1"],"truthLabel":"PROPOSED"},"digest":"sha256:12e2fdbd6a16cbf0bb624de520008fd19b98800e3dc9cbe82a242cec6c3eccad","requested":{"effort":"medium"}},{"id":"B1","phase":"beats","role":"engineering","basis":"sha256:34030fffebfd97f7b501249d81a4b25dfe4282840c0d28451c0840c4c846feac","holder":"engineering-1","attempts":1,"content":{"buildability":"One table and one claiming statement.","dependencies":"None new.","owners":"Whoever owns the workers.","tests":"Kill a worker while it claims.","impossibilities":"Workers on two machines.","decision":"Build it.","falsifiers":["A crash test finds a job claimed twice."]},"digest":"sha256:87c28997c271624712eaf6ffb08f5659c681d03e2218fc9d40335f5d70053808","requested":{"effort":"medium"}},{"id":"B2","phase":"beats","role":"product","basis":"sha256:34030fffebfd97f7b501249d81a4b25dfe4282840c0d28451c0840c4c846feac","holder":"product-1","attempts":1,"content":{"firstSafeJob":"Thumbnails.","exclusions":"Payments.","hypotheses":"The load stays near its present level.","userHarms":"Late jobs during a migration.","decision":"Start with jobs that can be repeated.","falsifiers":["A lost job reaches a user."]},"digest":"sha256:b14735589fa7565941a6dd59a0db971162a1a2f7de77c1d4ec1e829a8ca1601e","requested":{"effort":"medium"}},{"id":"B3","phase":"beats","role":"design","basis":"sha256:34030fffebfd97f7b501249d81a4b25dfe4282840c0d28451c0840c4c846feac","holder":"design-1","attempts":1,"content":{"journeys":"An operator looks for a late job.","authorityDistinctions":"Seeing a job is not retrying it.","accessibility":"Plain text, with no colour-only states.","comprehension":"Three states are few enough.","decision":"Show the queue''s depth.","falsifiers":["An operator cannot tell waiting from stuck."]},"digest":"sha256:7ea73de7406ddee9f061659d1a74ed404b85f9d4c822246ba7b944444cec88da","requested":{"effort":"medium"}},{"id":"S1","phase":"submission","role":"manager","basis":"sha256:bae8f41af2c9f67223489bf09b3bca4853bc17bf68bf1a88eda784bdb6965c51","holder":"manager-1","attempts":1,"content":{"status":"SUBMIT_FOR_INDEPENDENT_REVIEW","rule":"The job queue stays in SQLite, behind one interface, until a worker has to run on a second machine.","candidate":"SQLite meets the load with nothing to operate. One interface keeps the later move small.","drawsOn":["P1","P2"],"claims":[{"statement":"All workers run on one machine.","about":"source","truthLabel":"SOURCE_PRESENT","evidenceRefs":["load.md:1"]},{"statement":"Lock waits stay under 100 ms at peak.","about":"runtime","truthLabel":"BLOCKED_BY_HALT","missingDynamicEvidence":["A load test at 40 jobs a second"]}]},"digest":"sha256:484919605a6ec7b98006ce295f98ce0d6af87fe6ec98ed4cb340e15934fca8be","requested":{"effort":"medium"}}],"peak":3,"decision":{"verdict":"accept","by":"Owner","at":"2027-01-04T23:37:58.211Z","reference":"mandatemarshal:cv-6b0919a6/decision/1"}}],"phase":"accepted","members":[{"name":"manager-1","role":"manager","host":"command"},{"name":"author-1","role":"author","host":"command"},{"name":"author-2","role":"author","host":"command"},{"name":"reviewer-1","role":"reviewer","host":"command"},{"name":"reviewer-2","role":"reviewer","host":"command"},{"name":"corrector-1","role":"corrector","host":"command"},{"name":"engineering-1","role":"engineering","host":"command"},{"name":"product-1","role":"product","host":"command"},{"name":"design-1","role":"design","host":"command"},{"name":"judge","role":"gate"}],"dissent":[{"id":"D1","originator":"reviewer-1","statement":"Moving a live queue later will cost more than starting on Postgres.","packet":"sha256:0ba7ac2771389238f887c6275522916f5a3e0ce8d741e45484dc857df21f04b5","round":1,"phase":"reviews","source":"R1"}],"spent":{"turns":10.0,"minutes":0.007684}}');
CREATE TABLE credentials (
    fingerprint TEXT NOT NULL UNIQUE,
    convention  TEXT NOT NULL,
    member      TEXT NOT NULL,
    PRIMARY KEY (convention, member)
);
INSERT INTO "credentials" VALUES('35f9e1e816148317129f2f15a2c82485f69c0486a6bc03b1003988693adea4aa','cv-6b0919a6','judge');
CREATE TABLE deliveries (
    session  TEXT NOT NULL,
    subagent TEXT NOT NULL,
    host     TEXT NOT NULL,
    agent    TEXT,
    worktree TEXT,
    shown    TEXT NOT NULL,
    at       TEXT NOT NULL,
    PRIMARY KEY (session, subagent)
);
INSERT INTO "deliveries" VALUES('s1','','claude','ada','/example/repo','{"c1": "", "m2": "", "c-d22bc286": "/example/repo"}','2027-01-04T23:37:54.601Z');
CREATE TABLE events (
    sequence INTEGER PRIMARY KEY,
    at       TEXT NOT NULL,
    stream   TEXT NOT NULL,
    type     TEXT NOT NULL,
    facts    TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,'2027-01-04T23:37:53.841Z','project:/example/repo','anchor-dropped','{"head":"93df9e0702095f569b901163e74e3d8d8035177e"}');
INSERT INTO "events" VALUES(2,'2027-01-04T23:37:53.843Z','project:/example/repo','activation-enabled','{"enabled":true}');
INSERT INTO "events" VALUES(3,'2027-01-04T23:37:53.903Z','worktree:/example/repo','agent-named','{"name":"ada"}');
INSERT INTO "events" VALUES(4,'2027-01-04T23:37:53.977Z','gate:/example/repo','allowed','{"allowance":"wip/*","by":"owner"}');
INSERT INTO "events" VALUES(5,'2027-01-04T23:37:54.034Z','token:t1','token-issued','{"agent":"ada"}');
INSERT INTO "events" VALUES(6,'2027-01-04T23:37:54.115Z','rule:c1','rule-issued','{"id":"c1","kind":"contract","author":"owner","text":"Frozen","scope":"*","enforce":true,"issuedAt":"2027-01-04T23:37:54.115Z","project":"/example/repo","protect":["schema/"],"checks":["true"]}');
INSERT INTO "events" VALUES(7,'2027-01-04T23:37:54.179Z','rule:m2','rule-issued','{"id":"m2","kind":"mandate","author":"owner","text":"\u8acb\u6c42\u306f\u505c\u6b62","scope":"AGENT:ada","enforce":true,"issuedAt":"2027-01-04T23:37:54.179Z","branch":"topic","denyActions":["release"],"requireBody":["Tests"]}');
INSERT INTO "events" VALUES(8,'2027-01-04T23:37:54.244Z','rule:m3','rule-issued','{"id":"m3","kind":"mandate","author":"owner","text":"Brief","scope":"*","enforce":false,"issuedAt":"2027-01-04T23:37:54.244Z","expiresAt":"2027-01-05T00:37:54.239Z"}');
INSERT INTO "events" VALUES(9,'2027-01-04T23:37:54.306Z','rule:m3','rule-revoked','{"by":"owner"}');
INSERT INTO "events" VALUES(10,'2027-01-04T23:37:54.383Z','rule:m2','waiver-granted','{"worktree":"/example/repo","expiresAt":"2027-01-05T00:07:54.374Z"}');
INSERT INTO "events" VALUES(11,'2027-01-04T23:37:54.453Z','rule:c1','waiver-requested','{"summary":"The agent ada asks for a waiver of c1: A column is needed."}');
INSERT INTO "events" VALUES(12,'2027-01-04T23:37:54.564Z','worktree:/example/repo','contracts-read','{"ids":["c-d22bc286"]}');
INSERT INTO "events" VALUES(13,'2027-01-04T23:37:54.594Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','run-started','{"by":"parent"}');
INSERT INTO "events" VALUES(14,'2027-01-04T23:37:54.596Z','session:s1','session-wrote','{"runId":"mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb"}');
INSERT INTO "events" VALUES(15,'2027-01-04T23:37:54.601Z','session:s1','rules-shown','{"subagent":"","ids":["c1","m2","c-d22bc286"]}');
INSERT INTO "events" VALUES(16,'2027-01-04T23:37:54.765Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','run-started','{"origin":{"candidate":{"id":"sha256:e565aeb85d25e5da919a94049575c4a33b3b0c558e99bc104907a2442750ae2b","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"words":"topic at 93df9e0702, with no uncommitted edits","branch":"topic"},"destination":{"to":"checkout"},"by":"owner"}');
INSERT INTO "events" VALUES(17,'2027-01-04T23:37:54.765Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','task-set','{"task":{"builds":true,"objective":"The value is 2.","ofOwner":true},"by":"owner"}');
INSERT INTO "events" VALUES(18,'2027-01-04T23:37:54.765Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','packet-attached','{"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"It is small."},"objective":{"outcome":"The value is 2."},"ownership":{"allowedPaths":["src/"]},"interfaces":[],"constraints":[],"executionContract":{"forbiddenCommands":["curl"]},"verification":[{"kind":"inspect","target":"the change","success":"exit 0"}],"returnContract":"Say what changed."},"by":"owner"}');
INSERT INTO "events" VALUES(19,'2027-01-04T23:37:54.765Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','candidate-observed','{"candidate":{"id":"sha256:e565aeb85d25e5da919a94049575c4a33b3b0c558e99bc104907a2442750ae2b","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[],"left":"7c681d3480f294e3bfb8ca920a9a165581d48c46"}}');
INSERT INTO "events" VALUES(20,'2027-01-04T23:37:54.880Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','workspace-made','{"path":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[],"left":"7c681d3480f294e3bfb8ca920a9a165581d48c46"}}');
INSERT INTO "events" VALUES(21,'2027-01-04T23:37:54.889Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-started','{"threadId":"routine-implementer-468de471401f","refs":{"head":"93df9e0702095f569b901163e74e3d8d8035177e","branch":"topic","tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","reflog":0},"attempt":{"content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"}}}');
INSERT INTO "events" VALUES(22,'2027-01-04T23:37:54.924Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}}}');
INSERT INTO "events" VALUES(23,'2027-01-04T23:37:54.972Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','candidate-observed','{"candidate":{"id":"sha256:cf683f1236eff5fa2b14d14e85abc93e87c6727385abba5e380a40c8b240d552","tree":"20722bdfe64263921659d20f67cf21cf8e298f87","content":"20722bdfe64263921659d20f67cf21cf8e298f87","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[]}}');
INSERT INTO "events" VALUES(24,'2027-01-04T23:37:54.984Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-ended','{"report":{"status":"complete"}}');
INSERT INTO "events" VALUES(25,'2027-01-04T23:37:55.106Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','check-ran','{"result":{"command":"true","source":"contract c1","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]}}');
INSERT INTO "events" VALUES(26,'2027-01-04T23:37:55.109Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','sent-back','{"breaches":[{"code":"RUN_RECEIPT_PATH_NOT_OWNED","reference":"stray","message":"The packet does not own stray. Undo the implementer''s changes there.","keys":["unowned:stray"],"strays":["stray"]}],"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"forbiddenCommands","subject":"curl","result":"unchecked","trust":"unavailable","verifiedBy":"nobody"},{"field":"allowedPaths","subject":"src/","result":"failed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(27,'2027-01-04T23:37:55.135Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-started','{"threadId":"routine-implementer-a6611fd28b30","refs":{"head":"93df9e0702095f569b901163e74e3d8d8035177e","branch":"topic","tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"20722bdfe64263921659d20f67cf21cf8e298f87","reflog":0},"attempt":{"content":"20722bdfe64263921659d20f67cf21cf8e298f87","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"},"launchesBefore":1}}');
INSERT INTO "events" VALUES(28,'2027-01-04T23:37:55.178Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.04}}}');
INSERT INTO "events" VALUES(29,'2027-01-04T23:37:55.204Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','candidate-observed','{"candidate":{"id":"sha256:e565aeb85d25e5da919a94049575c4a33b3b0c558e99bc104907a2442750ae2b","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[]}}');
INSERT INTO "events" VALUES(30,'2027-01-04T23:37:55.213Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-ended','{"report":{"status":"complete"}}');
INSERT INTO "events" VALUES(31,'2027-01-04T23:37:55.231Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','sent-back','{"breaches":[{"code":"RUN_RECEIPT_EMPTY_CHANGE","reference":"the whole change","message":"Nothing has been changed. Make the change, or report `blocked` and say why none is needed."}]}');
INSERT INTO "events" VALUES(32,'2027-01-04T23:37:55.249Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-started','{"threadId":"routine-implementer-a41e6cffe2e0","refs":{"head":"93df9e0702095f569b901163e74e3d8d8035177e","branch":"topic","tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","reflog":0},"attempt":{"content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"},"launchesBefore":2}}');
INSERT INTO "events" VALUES(33,'2027-01-04T23:37:55.290Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.038}}}');
INSERT INTO "events" VALUES(34,'2027-01-04T23:37:55.333Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','candidate-observed','{"candidate":{"id":"sha256:91e3ec49f57d7553dc0e067e2be2e04619755a9a0f787c601e0a33bafd709e6b","tree":"64255be3e90733f7da7cc4150e2344fad275c0bc","content":"64255be3e90733f7da7cc4150e2344fad275c0bc","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[]}}');
INSERT INTO "events" VALUES(35,'2027-01-04T23:37:55.345Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-ended','{"report":{"status":"complete","summary":"Added a line."}}');
INSERT INTO "events" VALUES(36,'2027-01-04T23:37:55.471Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','check-ran','{"result":{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]}}');
INSERT INTO "events" VALUES(37,'2027-01-04T23:37:55.485Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','parent-verified','{"candidateId":"sha256:91e3ec49f57d7553dc0e067e2be2e04619755a9a0f787c601e0a33bafd709e6b","terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"forbiddenCommands","subject":"curl","result":"unchecked","trust":"unavailable","verifiedBy":"nobody"},{"field":"allowedPaths","subject":"src/","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(38,'2027-01-04T23:37:55.522Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','reviewer-started','{"threadId":"fresh-reviewer-21a8f537b905","trust":"observed"}');
INSERT INTO "events" VALUES(39,'2027-01-04T23:37:55.557Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}}}');
INSERT INTO "events" VALUES(40,'2027-01-04T23:37:55.596Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','review-verdict','{"threadId":"fresh-reviewer-21a8f537b905","judgement":{"verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled."}]}}');
INSERT INTO "events" VALUES(41,'2027-01-04T23:37:55.596Z','gate:/example/repo','failed','{"tree":"64255be3e90733f7da7cc4150e2344fad275c0bc"}');
INSERT INTO "events" VALUES(42,'2027-01-04T23:37:55.624Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-started','{"threadId":"routine-implementer-ec93b8ac1100","refs":{"head":"93df9e0702095f569b901163e74e3d8d8035177e","branch":"topic","tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"64255be3e90733f7da7cc4150e2344fad275c0bc","reflog":0},"attempt":{"content":"64255be3e90733f7da7cc4150e2344fad275c0bc","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"},"launchesBefore":4}}');
INSERT INTO "events" VALUES(43,'2027-01-04T23:37:55.666Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.038}}}');
INSERT INTO "events" VALUES(44,'2027-01-04T23:37:55.709Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','candidate-observed','{"candidate":{"id":"sha256:858fca5017daefa363ba8579b024a171035505c1aee73e093bcd26e585c6e8d9","tree":"297f58ef3b416dd88e26395bd37484d7c70bd22a","content":"297f58ef3b416dd88e26395bd37484d7c70bd22a","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[]}}');
INSERT INTO "events" VALUES(45,'2027-01-04T23:37:55.720Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','implementer-ended','{"report":{"status":"complete","summary":"Added a line."}}');
INSERT INTO "events" VALUES(46,'2027-01-04T23:37:55.838Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','check-ran','{"result":{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]}}');
INSERT INTO "events" VALUES(47,'2027-01-04T23:37:55.843Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','parent-verified','{"candidateId":"sha256:858fca5017daefa363ba8579b024a171035505c1aee73e093bcd26e585c6e8d9","terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"forbiddenCommands","subject":"curl","result":"unchecked","trust":"unavailable","verifiedBy":"nobody"},{"field":"allowedPaths","subject":"src/","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(48,'2027-01-04T23:37:55.896Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','reviewer-started','{"threadId":"fresh-reviewer-f307dfe424c6","trust":"observed"}');
INSERT INTO "events" VALUES(49,'2027-01-04T23:37:55.931Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}}}');
INSERT INTO "events" VALUES(50,'2027-01-04T23:37:55.966Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','review-verdict','{"threadId":"fresh-reviewer-f307dfe424c6","judgement":{"verdict":"PASS","reason":"Scripted.","findings":[]}}');
INSERT INTO "events" VALUES(51,'2027-01-04T23:37:55.966Z','gate:/example/repo','passed','{"runId":"mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb","base":"7c681d3480f294e3bfb8ca920a9a165581d48c46","tree":"297f58ef3b416dd88e26395bd37484d7c70bd22a"}');
INSERT INTO "events" VALUES(52,'2027-01-04T23:37:56.030Z','mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','run-completed','{"delivery":{"to":"checkout"}}');
INSERT INTO "events" VALUES(53,'2027-01-04T23:37:56.300Z','gate:/example/repo','carried','{"base":"d6d2d6561200319027580cd2e298075b29791799","tree":"197ccb5424f5fd7ebfc4810d8cb47fc85043d918"}');
INSERT INTO "events" VALUES(54,'2027-01-04T23:37:56.390Z','gate:/example/repo','waived','{"commit":"4a620b4cd4cd14e22fdb88b8ebd77c899074c3a3","note":"Urgent","by":"owner"}');
INSERT INTO "events" VALUES(55,'2027-01-04T23:37:56.590Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','candidate-observed','{"candidate":{"id":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","content":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","head":"4a620b4cd4cd14e22fdb88b8ebd77c899074c3a3"}}');
INSERT INTO "events" VALUES(56,'2027-01-04T23:37:56.627Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','task-set','{"task":{"builds":false,"ofOwner":true,"branch":"topic"},"by":"owner"}');
INSERT INTO "events" VALUES(57,'2027-01-04T23:37:56.773Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','check-ran','{"result":{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"197ccb5424f5fd7ebfc4810d8cb47fc85043d918","commit":"34cbed53b71797ef4cb0a4a55596b10d961dfc67"},"contracts":["c-d22bc286","c1"]}}');
INSERT INTO "events" VALUES(58,'2027-01-04T23:37:56.787Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','parent-verified','{"candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","terms":{"base":{"tree":"197ccb5424f5fd7ebfc4810d8cb47fc85043d918","commit":"34cbed53b71797ef4cb0a4a55596b10d961dfc67"},"contracts":["c-d22bc286","c1"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(59,'2027-01-04T23:37:56.873Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','reviewer-started','{"threadId":"fresh-reviewer-7606c3edec13","trust":"observed","shown":["64da702e8f358e9e2612d6f57eec6c8fe0375283"]}');
INSERT INTO "events" VALUES(60,'2027-01-04T23:37:56.911Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}}}');
INSERT INTO "events" VALUES(61,'2027-01-04T23:37:56.946Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','review-verdict','{"threadId":"fresh-reviewer-7606c3edec13","judgement":{"verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled."}]}}');
INSERT INTO "events" VALUES(62,'2027-01-04T23:37:56.946Z','gate:/example/repo','failed','{"tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7"}');
INSERT INTO "events" VALUES(63,'2027-01-04T23:37:57.037Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','finding-disputed','{"findingId":"F1","evidence":"Checked","by":"owner"}');
INSERT INTO "events" VALUES(64,'2027-01-04T23:37:57.124Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','finding-ruled-on','{"findingId":"F1","overruled":true,"note":"Agreed","by":"owner"}');
INSERT INTO "events" VALUES(65,'2027-01-04T23:37:57.391Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','parent-verified','{"candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","terms":{"base":{"tree":"197ccb5424f5fd7ebfc4810d8cb47fc85043d918","commit":"34cbed53b71797ef4cb0a4a55596b10d961dfc67"},"contracts":["c-d22bc286","c1"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(66,'2027-01-04T23:37:57.478Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','reviewer-started','{"threadId":"fresh-reviewer-3c58d0a3816c","trust":"observed","shown":["64da702e8f358e9e2612d6f57eec6c8fe0375283"]}');
INSERT INTO "events" VALUES(67,'2027-01-04T23:37:57.518Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.031}}}');
INSERT INTO "events" VALUES(68,'2027-01-04T23:37:57.552Z','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','review-verdict','{"threadId":"fresh-reviewer-3c58d0a3816c","judgement":{"verdict":"ESCALATE","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled."}]}}');
INSERT INTO "events" VALUES(69,'2027-01-04T23:37:57.706Z','cv-6b0919a6','convention-opened','{"charter":{"objective":"Which?","criteria":["It answers the objective with the evidence in the packet.","It is the simplest design that keeps the invariants.","It can be shown wrong, and undone if it is."],"positions":2,"bounds":{"rounds":3,"concurrent":3,"births":15,"attempts":2,"deadline":"2027-01-11T23:37:57.655Z","ceilings":{"turns":60.0}},"rules":["[c1] Frozen (enforced: protects schema/; a change must pass `true`)","[m2] \u8acb\u6c42\u306f\u505c\u6b62 (enforced: denies release; a pull request''s body must match /Tests/; on branches topic)","[c-d22bc286] Keep it small (advisory; from mandatemarshal.toml)"]},"packetSha256":"sha256:0ba7ac2771389238f887c6275522916f5a3e0ce8d741e45484dc857df21f04b5"}');
INSERT INTO "events" VALUES(70,'2027-01-04T23:37:57.706Z','cv-6b0919a6','phase-started','{"round":1,"phase":"positions","basis":"sha256:fb64910b152ebcb9ac1698a69c5fab4c51597e0a96a5c2c850cc982de783935a"}');
INSERT INTO "events" VALUES(71,'2027-01-04T23:37:57.709Z','cv-6b0919a6','member-admitted','{"name":"manager-1","role":"manager","host":"command"}');
INSERT INTO "events" VALUES(72,'2027-01-04T23:37:57.709Z','cv-6b0919a6','member-admitted','{"name":"author-1","role":"author","host":"command"}');
INSERT INTO "events" VALUES(73,'2027-01-04T23:37:57.709Z','cv-6b0919a6','member-admitted','{"name":"author-2","role":"author","host":"command"}');
INSERT INTO "events" VALUES(74,'2027-01-04T23:37:57.709Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(75,'2027-01-04T23:37:57.709Z','cv-6b0919a6','turn-began','{"task":"P1","by":"author-1","attempt":1}');
INSERT INTO "events" VALUES(76,'2027-01-04T23:37:57.709Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(77,'2027-01-04T23:37:57.709Z','cv-6b0919a6','turn-began','{"task":"P2","by":"author-2","attempt":1}');
INSERT INTO "events" VALUES(78,'2027-01-04T23:37:57.762Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.00075}}');
INSERT INTO "events" VALUES(79,'2027-01-04T23:37:57.762Z','cv-6b0919a6','artifact-submitted','{"task":"P1","by":"author-1","digest":"sha256:4d123a41fee931de508f366f7df6c238210aa0fc4cedc9908daf2b34ae42024a","content":{"proposal":"Keep the queue in SQLite, beside the workers.","invariants":["A job is claimed once."],"evidence":["load.md: one machine, 40 jobs a second"],"falsifier":"Workers wait over 100 ms for the write lock at peak."}}');
INSERT INTO "events" VALUES(80,'2027-01-04T23:37:57.765Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0007666666666666667}}');
INSERT INTO "events" VALUES(81,'2027-01-04T23:37:57.765Z','cv-6b0919a6','artifact-submitted','{"task":"P2","by":"author-2","digest":"sha256:d984c0ae5eb69628b7476ffcc8b819cd53701ce616355c13e832ce668b85321b","content":{"proposal":"Move the queue to Postgres now, while it is small.","invariants":["A job is claimed once, from any machine."],"evidence":["load.md: a second site is possible"],"falsifier":"A year passes with every worker on one machine."}}');
INSERT INTO "events" VALUES(82,'2027-01-04T23:37:57.765Z','cv-6b0919a6','phase-started','{"round":1,"phase":"reviews","basis":"sha256:39e234790bb1516999f2d8ccb72f88da4799c9d8133ee2d0b8b6ebbc70b6e342"}');
INSERT INTO "events" VALUES(83,'2027-01-04T23:37:57.768Z','cv-6b0919a6','member-admitted','{"name":"reviewer-1","role":"reviewer","host":"command"}');
INSERT INTO "events" VALUES(84,'2027-01-04T23:37:57.768Z','cv-6b0919a6','member-admitted','{"name":"reviewer-2","role":"reviewer","host":"command"}');
INSERT INTO "events" VALUES(85,'2027-01-04T23:37:57.768Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(86,'2027-01-04T23:37:57.768Z','cv-6b0919a6','turn-began','{"task":"R1","by":"reviewer-1","attempt":1}');
INSERT INTO "events" VALUES(87,'2027-01-04T23:37:57.768Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(88,'2027-01-04T23:37:57.768Z','cv-6b0919a6','turn-began','{"task":"R2","by":"reviewer-2","attempt":1}');
INSERT INTO "events" VALUES(89,'2027-01-04T23:37:57.821Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.00075}}');
INSERT INTO "events" VALUES(90,'2027-01-04T23:37:57.821Z','cv-6b0919a6','artifact-submitted','{"task":"R2","by":"reviewer-2","digest":"sha256:10cfaa3650d6fee26dff4d52011bd429a66580e27c6eebb0c1e0bce04e434583","content":{"steelman":{"thesisMechanism":"Row locks let workers on any machine claim jobs.","evidenceFalsifier":"A second site may come; a year without one would refute it.","protectedOutcome":"No migration under pressure."},"unresolvedTension":"A certain cost against a possible one.","critique":"The second site is not planned, only possible.","critiqueFalsifier":"A date is set for it.","narrowAmendment":"Put the queue behind one interface instead.","ownConcession":"SQLite cannot serve two machines."}}');
INSERT INTO "events" VALUES(91,'2027-01-04T23:37:57.824Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0007666666666666667}}');
INSERT INTO "events" VALUES(92,'2027-01-04T23:37:57.824Z','cv-6b0919a6','dissent-raised','{"dissentId":"D1","by":"reviewer-1","statement":"Moving a live queue later will cost more than starting on Postgres.","source":"R1"}');
INSERT INTO "events" VALUES(93,'2027-01-04T23:37:57.824Z','cv-6b0919a6','artifact-submitted','{"task":"R1","by":"reviewer-1","digest":"sha256:ae12c822c88213689e70ac24c78346c19565b13cf4445dfdd9d97c47b79a72a2","content":{"steelman":{"thesisMechanism":"One file and one write lock are enough for one machine.","evidenceFalsifier":"The load is 40 jobs a second; long lock waits would refute it.","protectedOutcome":"Nobody has to operate a server."},"unresolvedTension":"Simplicity now against a migration later.","critique":"It names no point at which to move.","critiqueFalsifier":"The second site is called off.","narrowAmendment":"Name the trigger for moving.","ownConcession":"Today''s load does not need a server.","retainedDissent":"Moving a live queue later will cost more than starting on Postgres."}}');
INSERT INTO "events" VALUES(94,'2027-01-04T23:37:57.824Z','cv-6b0919a6','phase-started','{"round":1,"phase":"extraction","basis":"sha256:a05cd0e6ec9df5b75e361c61b2e48490cd08416b82ee4a1e572bc4f601e3a866"}');
INSERT INTO "events" VALUES(95,'2027-01-04T23:37:57.827Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(96,'2027-01-04T23:37:57.827Z','cv-6b0919a6','turn-began','{"task":"E1","by":"manager-1","attempt":1}');
INSERT INTO "events" VALUES(97,'2027-01-04T23:37:57.863Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0005}}');
INSERT INTO "events" VALUES(98,'2027-01-04T23:37:57.863Z','cv-6b0919a6','artifact-submitted','{"task":"E1","by":"manager-1","digest":"sha256:b0b0d1c575732bf7256825ef635805b2fbe9896c77c90479429f8fc168dacc8c","content":{"consensus":"SQLite carries today''s load, and cannot serve two machines.","conflicts":[{"topic":"When to pay for Postgres","sides":[{"position":"P1","stance":"When it is needed."},{"position":"P2","stance":"Now."}]}],"tickets":[{"target":"P1","request":"Name the trigger for moving."}]}}');
INSERT INTO "events" VALUES(99,'2027-01-04T23:37:57.863Z','cv-6b0919a6','phase-started','{"round":1,"phase":"corrections","basis":"sha256:16502c148cd48e4b177d300fea506ddce7c3ab3559bca2b7c85f9ce9f8502236"}');
INSERT INTO "events" VALUES(100,'2027-01-04T23:37:57.866Z','cv-6b0919a6','member-admitted','{"name":"corrector-1","role":"corrector","host":"command"}');
INSERT INTO "events" VALUES(101,'2027-01-04T23:37:57.866Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(102,'2027-01-04T23:37:57.866Z','cv-6b0919a6','turn-began','{"task":"T1","by":"corrector-1","attempt":1}');
INSERT INTO "events" VALUES(103,'2027-01-04T23:37:57.902Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0005}}');
INSERT INTO "events" VALUES(104,'2027-01-04T23:37:57.902Z','cv-6b0919a6','artifact-submitted','{"task":"T1","by":"corrector-1","digest":"sha256:12e2fdbd6a16cbf0bb624de520008fd19b98800e3dc9cbe82a242cec6c3eccad","content":{"disposition":"ACCEPT","claimDelta":"Adds: move when a worker has to run on a second machine.","preservedInvariants":["A job is claimed once."],"evidenceRefs":["R1"],"truthLabel":"PROPOSED"}}');
INSERT INTO "events" VALUES(105,'2027-01-04T23:37:57.902Z','cv-6b0919a6','phase-started','{"round":1,"phase":"beats","basis":"sha256:34030fffebfd97f7b501249d81a4b25dfe4282840c0d28451c0840c4c846feac"}');
INSERT INTO "events" VALUES(106,'2027-01-04T23:37:57.905Z','cv-6b0919a6','member-admitted','{"name":"engineering-1","role":"engineering","host":"command"}');
INSERT INTO "events" VALUES(107,'2027-01-04T23:37:57.905Z','cv-6b0919a6','member-admitted','{"name":"product-1","role":"product","host":"command"}');
INSERT INTO "events" VALUES(108,'2027-01-04T23:37:57.905Z','cv-6b0919a6','member-admitted','{"name":"design-1","role":"design","host":"command"}');
INSERT INTO "events" VALUES(109,'2027-01-04T23:37:57.905Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(110,'2027-01-04T23:37:57.905Z','cv-6b0919a6','turn-began','{"task":"B1","by":"engineering-1","attempt":1}');
INSERT INTO "events" VALUES(111,'2027-01-04T23:37:57.905Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(112,'2027-01-04T23:37:57.905Z','cv-6b0919a6','turn-began','{"task":"B2","by":"product-1","attempt":1}');
INSERT INTO "events" VALUES(113,'2027-01-04T23:37:57.905Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(114,'2027-01-04T23:37:57.905Z','cv-6b0919a6','turn-began','{"task":"B3","by":"design-1","attempt":1}');
INSERT INTO "events" VALUES(115,'2027-01-04T23:37:57.972Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0008}}');
INSERT INTO "events" VALUES(116,'2027-01-04T23:37:57.972Z','cv-6b0919a6','artifact-submitted','{"task":"B3","by":"design-1","digest":"sha256:7ea73de7406ddee9f061659d1a74ed404b85f9d4c822246ba7b944444cec88da","content":{"journeys":"An operator looks for a late job.","authorityDistinctions":"Seeing a job is not retrying it.","accessibility":"Plain text, with no colour-only states.","comprehension":"Three states are few enough.","decision":"Show the queue''s depth.","falsifiers":["An operator cannot tell waiting from stuck."]}}');
INSERT INTO "events" VALUES(117,'2027-01-04T23:37:57.981Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0011333333333333334}}');
INSERT INTO "events" VALUES(118,'2027-01-04T23:37:57.981Z','cv-6b0919a6','artifact-submitted','{"task":"B1","by":"engineering-1","digest":"sha256:87c28997c271624712eaf6ffb08f5659c681d03e2218fc9d40335f5d70053808","content":{"buildability":"One table and one claiming statement.","dependencies":"None new.","owners":"Whoever owns the workers.","tests":"Kill a worker while it claims.","impossibilities":"Workers on two machines.","decision":"Build it.","falsifiers":["A crash test finds a job claimed twice."]}}');
INSERT INTO "events" VALUES(119,'2027-01-04T23:37:57.986Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0012}}');
INSERT INTO "events" VALUES(120,'2027-01-04T23:37:57.986Z','cv-6b0919a6','artifact-submitted','{"task":"B2","by":"product-1","digest":"sha256:b14735589fa7565941a6dd59a0db971162a1a2f7de77c1d4ec1e829a8ca1601e","content":{"firstSafeJob":"Thumbnails.","exclusions":"Payments.","hypotheses":"The load stays near its present level.","userHarms":"Late jobs during a migration.","decision":"Start with jobs that can be repeated.","falsifiers":["A lost job reaches a user."]}}');
INSERT INTO "events" VALUES(121,'2027-01-04T23:37:57.986Z','cv-6b0919a6','phase-started','{"round":1,"phase":"submission","basis":"sha256:bae8f41af2c9f67223489bf09b3bca4853bc17bf68bf1a88eda784bdb6965c51"}');
INSERT INTO "events" VALUES(122,'2027-01-04T23:37:57.989Z','cv-6b0919a6','capacity-spent','{"spent":{"turns":1}}');
INSERT INTO "events" VALUES(123,'2027-01-04T23:37:57.989Z','cv-6b0919a6','turn-began','{"task":"S1","by":"manager-1","attempt":1}');
INSERT INTO "events" VALUES(124,'2027-01-04T23:37:58.027Z','cv-6b0919a6','capacity-spent','{"spent":{"minutes":0.0005166666666666667}}');
INSERT INTO "events" VALUES(125,'2027-01-04T23:37:58.027Z','cv-6b0919a6','artifact-submitted','{"task":"S1","by":"manager-1","digest":"sha256:484919605a6ec7b98006ce295f98ce0d6af87fe6ec98ed4cb340e15934fca8be","content":{"status":"SUBMIT_FOR_INDEPENDENT_REVIEW","rule":"The job queue stays in SQLite, behind one interface, until a worker has to run on a second machine.","candidate":"SQLite meets the load with nothing to operate. One interface keeps the later move small.","drawsOn":["P1","P2"],"claims":[{"statement":"All workers run on one machine.","about":"source","truthLabel":"SOURCE_PRESENT","evidenceRefs":["load.md:1"]},{"statement":"Lock waits stay under 100 ms at peak.","about":"runtime","truthLabel":"BLOCKED_BY_HALT","missingDynamicEvidence":["A load test at 40 jobs a second"]}]}}');
INSERT INTO "events" VALUES(126,'2027-01-04T23:37:58.027Z','cv-6b0919a6','phase-started','{"round":1,"phase":"decision","basis":"sha256:1f8c11435f168286793e4014dd541385b0f474b1f706649cfb9bc2be431deae9"}');
INSERT INTO "events" VALUES(127,'2027-01-04T23:37:58.122Z','cv-6b0919a6','member-admitted','{"name":"judge","role":"gate"}');
INSERT INTO "events" VALUES(128,'2027-01-04T23:37:58.124Z','cv-6b0919a6','credential-issued','{"to":"judge"}');
INSERT INTO "events" VALUES(129,'2027-01-04T23:37:58.210Z','cv-6b0919a6','gate-decided','{"decision":{"verdict":"accept","by":"Owner","at":"2027-01-04T23:37:58.211Z","reference":"mandatemarshal:cv-6b0919a6/decision/1"}}');
INSERT INTO "events" VALUES(130,'2027-01-04T23:37:58.286Z','rule:c4','rule-issued','{"id":"c4","kind":"contract","author":"owner","text":"The job queue stays in SQLite, behind one interface, until a worker has to run on a second machine.","scope":"*","enforce":false,"issuedAt":"2027-01-04T23:37:58.286Z","project":"/example/repo","source":"convention cv-6b0919a6, with dissent D1: `mandatemarshal synthesis report cv-6b0919a6`"}');
INSERT INTO "events" VALUES(131,'2027-01-04T23:37:58.286Z','cv-6b0919a6','contract-adopted','{"contract":"c4"}');
INSERT INTO "events" VALUES(132,'2027-01-04T23:37:58.435Z','queue:/example/repo','task-added','{"task":"a"}');
INSERT INTO "events" VALUES(133,'2027-01-04T23:37:58.569Z','queue:/example/repo','task-added','{"task":"b"}');
INSERT INTO "events" VALUES(134,'2027-01-04T23:37:58.703Z','queue:/example/repo','task-added','{"task":"c"}');
INSERT INTO "events" VALUES(135,'2027-01-04T23:37:58.843Z','queue:/example/repo','task-added','{"task":"d"}');
INSERT INTO "events" VALUES(136,'2027-01-04T23:37:58.960Z','queue:/example/repo','task-dropped','{"task":"d"}');
INSERT INTO "events" VALUES(137,'2027-01-04T23:37:59.153Z','queue:/example/repo','queue-started','{}');
INSERT INTO "events" VALUES(138,'2027-01-04T23:37:59.333Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','run-started','{"origin":{"candidate":{"id":"sha256:800ba39ca0f9ab4ef90d421f632e36151b179201bade9b688d30d4479eaff05f","tree":"d6d2d6561200319027580cd2e298075b29791799","content":"d6d2d6561200319027580cd2e298075b29791799","head":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"words":"commit c5a43e8778"},"destination":{"to":"ref","name":"refs/mandatemarshal/queue/a/98600665"},"by":"owner"}');
INSERT INTO "events" VALUES(139,'2027-01-04T23:37:59.333Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','task-set','{"task":{"builds":true,"objective":"Write a","checks":["true"],"ofOwner":true},"by":"owner"}');
INSERT INTO "events" VALUES(140,'2027-01-04T23:37:59.333Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','packet-attached','{"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"The paths are given and no complexity trigger is known."},"objective":{"outcome":"Write a"},"ownership":{"allowedPaths":["a"]},"interfaces":[],"constraints":[],"executionContract":{},"verification":[{"kind":"inspect","target":"the whole change","success":"It meets the objective."}],"returnContract":"Say what changed, what you ran, and what you left undone."},"by":"owner"}');
INSERT INTO "events" VALUES(141,'2027-01-04T23:37:59.333Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','candidate-observed','{"candidate":{"id":"sha256:800ba39ca0f9ab4ef90d421f632e36151b179201bade9b688d30d4479eaff05f","tree":"d6d2d6561200319027580cd2e298075b29791799","content":"d6d2d6561200319027580cd2e298075b29791799","head":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"baseline":{"tree":"d6d2d6561200319027580cd2e298075b29791799","edits":[],"left":"d6d2d6561200319027580cd2e298075b29791799"}}');
INSERT INTO "events" VALUES(142,'2027-01-04T23:37:59.333Z','queue:/example/repo','run-opened','{"task":"a"}');
INSERT INTO "events" VALUES(143,'2027-01-04T23:37:59.480Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','workspace-made','{"path":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","baseline":{"tree":"d6d2d6561200319027580cd2e298075b29791799","edits":[],"left":"d6d2d6561200319027580cd2e298075b29791799"}}');
INSERT INTO "events" VALUES(144,'2027-01-04T23:37:59.490Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','implementer-started','{"threadId":"routine-implementer-3bad0554319d","refs":{"head":"c5a43e8778878b465c560b7b2113f1620fd1b468","branch":null,"tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"d6d2d6561200319027580cd2e298075b29791799","reflog":0},"attempt":{"content":"d6d2d6561200319027580cd2e298075b29791799","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"}}}');
INSERT INTO "events" VALUES(145,'2027-01-04T23:37:59.537Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.043}}}');
INSERT INTO "events" VALUES(146,'2027-01-04T23:37:59.597Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','candidate-observed','{"candidate":{"id":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","head":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"baseline":{"tree":"d6d2d6561200319027580cd2e298075b29791799","edits":[]}}');
INSERT INTO "events" VALUES(147,'2027-01-04T23:37:59.612Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','implementer-ended','{"report":{"status":"complete"}}');
INSERT INTO "events" VALUES(148,'2027-01-04T23:37:59.768Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','check-ran','{"result":{"command":"true","source":"--check","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"d6d2d6561200319027580cd2e298075b29791799","commit":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"contracts":["c-d22bc286","c1","c4"]}}');
INSERT INTO "events" VALUES(149,'2027-01-04T23:37:59.789Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','parent-verified','{"candidateId":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","terms":{"base":{"tree":"d6d2d6561200319027580cd2e298075b29791799","commit":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"contracts":["c-d22bc286","c1","c4"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1, c4","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"allowedPaths","subject":"a","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(150,'2027-01-04T23:37:59.835Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','reviewer-started','{"threadId":"fresh-reviewer-c2fdcf8ab1f5","trust":"observed"}');
INSERT INTO "events" VALUES(151,'2027-01-04T23:37:59.885Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.043}}}');
INSERT INTO "events" VALUES(152,'2027-01-04T23:37:59.933Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','review-verdict','{"threadId":"fresh-reviewer-c2fdcf8ab1f5","judgement":{"verdict":"PASS","reason":"Scripted.","findings":[]}}');
INSERT INTO "events" VALUES(153,'2027-01-04T23:37:59.933Z','gate:/example/repo','passed','{"runId":"mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924","base":"d6d2d6561200319027580cd2e298075b29791799","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43"}');
INSERT INTO "events" VALUES(154,'2027-01-04T23:37:59.964Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','commit-made','{"commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"}');
INSERT INTO "events" VALUES(155,'2027-01-04T23:37:59.969Z','mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','run-completed','{"delivery":{"to":"ref","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"}}');
INSERT INTO "events" VALUES(156,'2027-01-04T23:37:59.977Z','queue:/example/repo','run-passed','{"task":"a","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"}');
INSERT INTO "events" VALUES(157,'2027-01-04T23:38:00.056Z','queue:/example/repo','branch-moving','{}');
INSERT INTO "events" VALUES(158,'2027-01-04T23:38:00.068Z','queue:/example/repo','branch-moved','{}');
INSERT INTO "events" VALUES(159,'2027-01-04T23:38:00.068Z','queue:/example/repo','task-done','{"task":"a","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"}');
INSERT INTO "events" VALUES(160,'2027-01-04T23:38:00.090Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','run-started','{"origin":{"candidate":{"id":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"words":"commit de5937170c"},"destination":{"to":"ref","name":"refs/mandatemarshal/queue/b/b251b5fa"},"by":"owner"}');
INSERT INTO "events" VALUES(161,'2027-01-04T23:38:00.090Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','task-set','{"task":{"builds":true,"objective":"Write b","checks":["true"],"ofOwner":true},"by":"owner"}');
INSERT INTO "events" VALUES(162,'2027-01-04T23:38:00.090Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','packet-attached','{"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"The paths are given and no complexity trigger is known."},"objective":{"outcome":"Write b"},"ownership":{"allowedPaths":["b"]},"interfaces":[],"constraints":[],"executionContract":{},"verification":[{"kind":"inspect","target":"the whole change","success":"It meets the objective."}],"returnContract":"Say what changed, what you ran, and what you left undone."},"by":"owner"}');
INSERT INTO "events" VALUES(163,'2027-01-04T23:38:00.090Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','candidate-observed','{"candidate":{"id":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"baseline":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","edits":[],"left":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43"}}');
INSERT INTO "events" VALUES(164,'2027-01-04T23:38:00.090Z','queue:/example/repo','run-opened','{"task":"b"}');
INSERT INTO "events" VALUES(165,'2027-01-04T23:38:00.172Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','workspace-made','{"path":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","baseline":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","edits":[],"left":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43"}}');
INSERT INTO "events" VALUES(166,'2027-01-04T23:38:00.179Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','implementer-started','{"threadId":"routine-implementer-13bb29e8adc2","refs":{"head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0","branch":null,"tags":"4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","reflog":0},"attempt":{"content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"}}}');
INSERT INTO "events" VALUES(167,'2027-01-04T23:38:00.227Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','role-played','{"played":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.044}}}');
INSERT INTO "events" VALUES(168,'2027-01-04T23:38:00.278Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','candidate-observed','{"candidate":{"id":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9","tree":"637bd172669a9a6be7337034cd750180f3752b49","content":"637bd172669a9a6be7337034cd750180f3752b49","head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"baseline":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","edits":[]}}');
INSERT INTO "events" VALUES(169,'2027-01-04T23:38:00.291Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','implementer-ended','{"report":{"status":"complete"}}');
INSERT INTO "events" VALUES(170,'2027-01-04T23:38:00.444Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','check-ran','{"result":{"command":"true","source":"--check","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0},"terms":{"base":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"contracts":["c-d22bc286","c1","c4"]}}');
INSERT INTO "events" VALUES(171,'2027-01-04T23:38:00.452Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','parent-verified','{"candidateId":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9","terms":{"base":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"contracts":["c-d22bc286","c1","c4"]},"facts":[{"field":"contracts","subject":"c-d22bc286, c1, c4","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"allowedPaths","subject":"b","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}]}');
INSERT INTO "events" VALUES(172,'2027-01-04T23:38:00.488Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','reviewer-started','{"threadId":"fresh-reviewer-af7eb6080549","trust":"observed"}');
INSERT INTO "events" VALUES(173,'2027-01-04T23:38:00.538Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','role-played','{"played":{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.045}}}');
INSERT INTO "events" VALUES(174,'2027-01-04T23:38:00.600Z','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','review-verdict','{"threadId":"fresh-reviewer-af7eb6080549","judgement":{"verdict":"ESCALATE","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled."}]}}');
INSERT INTO "events" VALUES(175,'2027-01-04T23:38:01.545Z','team','team-joined','{"server":"admin@/example/sockets:20615/postgres","by":"owner"}');
INSERT INTO "events" VALUES(176,'2027-01-04T23:38:01.730Z','rule:t-2b10141e','rule-issued','{"id":"t-2b10141e","kind":"mandate","author":"owner","text":"Freeze","scope":"*","enforce":true,"issuedAt":"2027-01-04T23:38:01.722Z","denyActions":["push"],"source":"team"}');
CREATE TABLE fixes (
    project   TEXT NOT NULL,
    candidate TEXT NOT NULL,
    review    TEXT NOT NULL,
    PRIMARY KEY (project, candidate)
);
INSERT INTO "fixes" VALUES('/example/repo','sha256:91e3ec49f57d7553dc0e067e2be2e04619755a9a0f787c601e0a33bafd709e6b','{"thread":"fresh-reviewer-21a8f537b905","trust":"observed","candidateId":"sha256:91e3ec49f57d7553dc0e067e2be2e04619755a9a0f787c601e0a33bafd709e6b","tree":"64255be3e90733f7da7cc4150e2344fad275c0bc","content":"64255be3e90733f7da7cc4150e2344fad275c0bc","verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F1"}]}');
INSERT INTO "fixes" VALUES('/example/repo','sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24','{"thread":"fresh-reviewer-7606c3edec13","trust":"observed","candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","content":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","shown":["64da702e8f358e9e2612d6f57eec6c8fe0375283"],"verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F1","dispute":"Checked","overruled":"Agreed"}]}');
CREATE TABLE gate_allowances (
    project TEXT NOT NULL,
    pattern TEXT NOT NULL,
    at      TEXT NOT NULL,
    PRIMARY KEY (project, pattern)
);
INSERT INTO "gate_allowances" VALUES('/example/repo','wip/*','2027-01-04T23:37:53.977Z');
CREATE TABLE gate_blobs (
    pass INTEGER NOT NULL,
    blob TEXT NOT NULL,
    PRIMARY KEY (pass, blob)
) WITHOUT ROWID;
INSERT INTO "gate_blobs" VALUES(51,'6629bebe492050b06046b3418805f2910024a4b6');
INSERT INTO "gate_blobs" VALUES(153,'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391');
CREATE TABLE gate_carries (
    project TEXT NOT NULL,
    base    TEXT NOT NULL,
    tree    TEXT NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (project, base, tree)
);
INSERT INTO "gate_carries" VALUES('/example/repo','d6d2d6561200319027580cd2e298075b29791799','197ccb5424f5fd7ebfc4810d8cb47fc85043d918','{"passes":[51],"checks":[{"command":"true","source":"contract c1"}],"at":"2027-01-04T23:37:56.204Z"}');
CREATE TABLE gate_files (
    pass   INTEGER NOT NULL,
    path   BLOB NOT NULL,
    before TEXT,
    after  TEXT,
    PRIMARY KEY (pass, path)
) WITHOUT ROWID;
INSERT INTO "gate_files" VALUES(51,X'7372632F6170702E7079','100644 0a979d4ef477386ba3190fbb0d977e160cd8329f','100644 6629bebe492050b06046b3418805f2910024a4b6');
INSERT INTO "gate_files" VALUES(153,X'61',NULL,'100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391');
CREATE TABLE gate_fixes (
    project TEXT NOT NULL,
    tree    TEXT NOT NULL,
    PRIMARY KEY (project, tree)
);
INSERT INTO "gate_fixes" VALUES('/example/repo','64255be3e90733f7da7cc4150e2344fad275c0bc');
INSERT INTO "gate_fixes" VALUES('/example/repo','21ae52cb30f0eb83be43fb7edbca9bbcb755ace7');
CREATE TABLE gate_kept_tests (
    project TEXT NOT NULL,
    base    TEXT NOT NULL,
    tree    TEXT NOT NULL,
    PRIMARY KEY (project, base, tree)
) WITHOUT ROWID;
CREATE TABLE gate_passes (
    id      INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    base    TEXT NOT NULL,
    tree    TEXT NOT NULL,
    record  TEXT NOT NULL
);
INSERT INTO "gate_passes" VALUES(51,'/example/repo','7c681d3480f294e3bfb8ca920a9a165581d48c46','297f58ef3b416dd88e26395bd37484d7c70bd22a','{"runId":"mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb","base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"tree":"297f58ef3b416dd88e26395bd37484d7c70bd22a","candidateId":"sha256:858fca5017daefa363ba8579b024a171035505c1aee73e093bcd26e585c6e8d9","at":"2027-01-04T23:37:55.965Z","shown":[],"checks":[{"command":"true","source":"contract c1"}],"rules":["c1","m2","c-d22bc286"],"host":"command","requested":{"effort":"medium"},"observed":null,"account":{"objective":"The value is 2.","reason":"Scripted.","checks":[{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0}]},"ancestors":["060db48800965ef208cb1a2a9aecd1576bc5d21e"]}');
INSERT INTO "gate_passes" VALUES(153,'/example/repo','d6d2d6561200319027580cd2e298075b29791799','47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43','{"runId":"mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924","base":{"tree":"d6d2d6561200319027580cd2e298075b29791799","commit":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","candidateId":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","at":"2027-01-04T23:37:59.933Z","shown":[],"checks":[{"command":"true","source":"--check"}],"rules":["c1","c4","c-d22bc286"],"host":"command","requested":{"effort":"medium"},"observed":null,"account":{"objective":"Write a","reason":"Scripted.","checks":[{"command":"true","source":"--check","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0}]},"ancestors":["93df9e0702095f569b901163e74e3d8d8035177e","060db48800965ef208cb1a2a9aecd1576bc5d21e"]}');
CREATE TABLE gate_proposals (
    project TEXT NOT NULL,
    branch  TEXT NOT NULL,
    base    TEXT NOT NULL,
    merging INTEGER NOT NULL,
    PRIMARY KEY (project, branch, base, merging)
) WITHOUT ROWID;
CREATE TABLE gate_waivers (
    project   TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    note      TEXT NOT NULL,
    at        TEXT NOT NULL,
    PRIMARY KEY (project, commit_id)
);
INSERT INTO "gate_waivers" VALUES('/example/repo','4a620b4cd4cd14e22fdb88b8ebd77c899074c3a3','Urgent','2027-01-04T23:37:56.390Z');
CREATE TABLE host_limits (
    host TEXT PRIMARY KEY,
    retry_at TEXT NOT NULL,
    seen_at TEXT NOT NULL
);
CREATE TABLE inbox (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    item    TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
);
INSERT INTO "inbox" VALUES('waiver-request','c1@/example/repo','{"kind":"waiver-request","subject":"c1@/example/repo","summary":"The agent ada asks for a waiver of c1: A column is needed.","answers":[{"key":"w","label":"let one action through","command":["mandate","waive","c1","--project","/example/repo"]},{"key":"d","label":"dismiss it","command":["mandate","dismiss","c1@/example/repo"]}],"details":["[c1] Frozen (enforced: protects schema/; a change must pass `true`)"],"project":"/example/repo","since":"2027-01-04T23:37:54.453Z"}');
INSERT INTO "inbox" VALUES('escalation','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','{"kind":"escalation","subject":"mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb","summary":"The reviewer escalated: Scripted. How should the run go on?","answers":[{"key":"c","label":"continue","command":["run","resolve","mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb","--decision","continue","--note","Continue."],"then":["run","resume","mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb"]},{"key":"x","label":"abort the run","command":["run","resolve","mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb","--decision","abort","--note","Abort."]}],"details":["Rule: A reviewer reports findings and decides no question of design or authority.","Run 0aec7ff6 wants: The change under review.","Checked: src/app.py:1: The empty case is not handled.","Option continue: Send the change to a fresh reviewer, with your note.","Option abort: End the run. The files stay as they are.","To see the change: mandatemarshal run diff 0aec7ff6","To have it argued out first: mandatemarshal synthesis convene --run 0aec7ff6 PATH..."],"project":"/example/repo","since":"2027-01-04T23:37:57.552Z"}');
INSERT INTO "inbox" VALUES('escalation','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','{"kind":"escalation","subject":"mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6","summary":"The reviewer escalated: Scripted. How should the run go on?","answers":[{"key":"c","label":"continue","command":["run","resolve","mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6","--decision","continue","--note","Continue."],"then":["run","resume","mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6"]},{"key":"x","label":"abort the run","command":["run","resolve","mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6","--decision","abort","--note","Abort."]},{"key":"f","label":"send it back","command":["run","resolve","mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6","--decision","fix","--note","Meet the objective without that."],"then":["run","resume","mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6"]}],"details":["Rule: A reviewer reports findings and decides no question of design or authority.","Run aee4a594 wants: Write b","Checked: src/app.py:1: The empty case is not handled.","Option continue: Send the change to a fresh reviewer, with your note.","Option abort: End the run. The files stay as they are.","Option fix: Excuse nothing, and send the change back to an implementer with your note.","To see the change: mandatemarshal run diff aee4a594","To have it argued out first: mandatemarshal synthesis convene --run aee4a594 PATH..."],"project":"/example/repo","since":"2027-01-04T23:38:00.600Z"}');
CREATE TABLE linked_worktrees (
    top  TEXT PRIMARY KEY,
    mark TEXT NOT NULL
);
CREATE TABLE notices (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree TEXT NOT NULL,
    rule     TEXT,
    run      TEXT,
    ends     TEXT NOT NULL,
    words    TEXT NOT NULL
);
INSERT INTO "notices" VALUES(1,'/example/repo','m2',NULL,'2027-01-05T00:07:54.374Z','The Owner waived m2 for one action. Try again.');
CREATE TABLE notices_heard (
    notice  INTEGER NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (notice, session)
) WITHOUT ROWID;
INSERT INTO "notices_heard" VALUES(1,'s1');
CREATE TABLE path_waivers (
    worktree TEXT NOT NULL,
    rule     TEXT NOT NULL,
    state    TEXT NOT NULL, -- 'denied', 'asked', 'granted', or 'ended' with the worktree's last run
    path     TEXT NOT NULL,
    ends     TEXT NOT NULL, -- 'never' once a run has used the waiver: it then ends with that run
    PRIMARY KEY (worktree, rule, state, path)
) WITHOUT ROWID;
CREATE TABLE questions (
    project   TEXT NOT NULL,
    candidate TEXT NOT NULL,
    run       TEXT NOT NULL,
    question  TEXT NOT NULL,
    PRIMARY KEY (project, candidate)
);
INSERT INTO "questions" VALUES('/example/repo','sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','{"code":"RUN_RECEIPT_REVIEWER_ESCALATED","escalation":{"schemaVersion":1,"source":"reviewer","conflict":{"existingRule":"A reviewer reports findings and decides no question of design or authority.","newRequirement":"The change under review.","whyConflict":"The reviewer escalated: Scripted."},"investigation":{"checked":["src/app.py:1: The empty case is not handled."],"simultaneouslySatisfiable":"uncertain"},"options":[{"name":"continue","description":"Send the change to a fresh reviewer, with your note.","preservesOwnerContract":true,"reversibility":"reversible"},{"name":"abort","description":"End the run. The files stay as they are.","preservesOwnerContract":true,"reversibility":"reversible"}],"decisionRequired":"The reviewer escalated: Scripted. How should the run go on?","heldAction":"Review and completion of this run"},"candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24"}');
INSERT INTO "questions" VALUES('/example/repo','sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9','mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','{"code":"RUN_RECEIPT_REVIEWER_ESCALATED","escalation":{"schemaVersion":1,"source":"reviewer","conflict":{"existingRule":"A reviewer reports findings and decides no question of design or authority.","newRequirement":"Write b","whyConflict":"The reviewer escalated: Scripted."},"investigation":{"checked":["src/app.py:1: The empty case is not handled."],"simultaneouslySatisfiable":"uncertain"},"options":[{"name":"continue","description":"Send the change to a fresh reviewer, with your note.","preservesOwnerContract":true,"reversibility":"reversible"},{"name":"abort","description":"End the run. The files stay as they are.","preservesOwnerContract":true,"reversibility":"reversible"}],"decisionRequired":"The reviewer escalated: Scripted. How should the run go on?","heldAction":"Review and completion of this run"},"candidateId":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9"}');
CREATE TABLE queue_tasks (
    number  INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    name    TEXT NOT NULL,
    record  TEXT NOT NULL,
    UNIQUE (project, name)
);
INSERT INTO "queue_tasks" VALUES(1,'/example/repo','a','{"name":"a","objective":"Write a","own":["a"],"checks":["true"],"files":["a"],"ofOwner":true,"origin":{"commit":"c5a43e8778878b465c560b7b2113f1620fd1b468","branch":"main"},"runs":["mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924"],"passedChecks":["true"],"change":{"base":"c5a43e8778878b465c560b7b2113f1620fd1b468","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"size":{"files":1,"added":0,"removed":0},"placed":{"base":"c5a43e8778878b465c560b7b2113f1620fd1b468","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"into":"night","position":1}');
INSERT INTO "queue_tasks" VALUES(2,'/example/repo','b','{"name":"b","objective":"Write b","after":["a"],"own":["b"],"checks":["true"],"files":["b"],"ofOwner":true,"origin":{"commit":"c5a43e8778878b465c560b7b2113f1620fd1b468","branch":"main"},"runs":["mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6"],"openRun":"mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6"}');
INSERT INTO "queue_tasks" VALUES(3,'/example/repo','c','{"name":"c","objective":"Write c","after":["b"],"own":["c"],"checks":["true"],"files":["c"],"ofOwner":true}');
INSERT INTO "queue_tasks" VALUES(4,'/example/repo','d','{"name":"d","objective":"Write d","own":["d"],"checks":["true"],"files":["d"],"ofOwner":true,"dropped":true}');
CREATE TABLE queues (
    project TEXT PRIMARY KEY,
    record  TEXT NOT NULL
);
INSERT INTO "queues" VALUES('/example/repo','{"worktree":"/example/repo","origin":{"commit":"c5a43e8778878b465c560b7b2113f1620fd1b468","branch":"main"},"into":"night","branches":{"night":["de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"]}}');
CREATE TABLE reminders (
    worktree  TEXT NOT NULL,
    candidate TEXT NOT NULL,
    count     INTEGER NOT NULL,
    PRIMARY KEY (worktree, candidate)
) WITHOUT ROWID;
CREATE TABLE repositories (
    filed_under  TEXT PRIMARY KEY, -- the `project` of its records: its root, until another repository takes that place
    root         TEXT NOT NULL,    -- as JSON, which can hold any path
    id           TEXT NOT NULL,    -- of the root, as it was then
    marks        TEXT NOT NULL,
    first_commit TEXT
);
INSERT INTO "repositories" VALUES('/example/repo','"/example/repo"','061fdb1d7e9cc1f18beba1b1e7a76d3b047bf63119513eeaad22b2330bbce747','{"objects/info": [1799105873714044150, 2146428, 1799105873714044150], "objects/pack": [1799105873714044150, 2146427, 1799105873714044150], "refs/tags": [1799105873710853907, 2146423, 1799105873710853907], "config": [1799105873738853907, 2146426, 1799105873738853907], "HEAD": [1799105873770044080, 2146596, 1799105873770044080]}','060db48800965ef208cb1a2a9aecd1576bc5d21e');
CREATE TABLE rule_proposals (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
);
CREATE TABLE rule_waivers (
    sequence INTEGER PRIMARY KEY,
    rule     TEXT NOT NULL,
    worktree TEXT NOT NULL,
    ends     TEXT NOT NULL,
    spent_on TEXT
);
INSERT INTO "rule_waivers" VALUES(1,'m2','/example/repo','2027-01-05T00:07:54.374Z',NULL);
CREATE TABLE rules (
    sequence INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    kind     TEXT NOT NULL,
    enforce  INTEGER NOT NULL,
    ends     TEXT NOT NULL, -- the expiry; 'never' sorts after every time, and '' (revoked) before, whatever the clock says
    record   TEXT NOT NULL
);
INSERT INTO "rules" VALUES(1,'c1','contract',1,'never','{"id": "c1", "kind": "contract", "text": "Frozen", "enforce": true, "author": "owner", "issued_at": "2027-01-04T23:37:54.115Z", "project": "/example/repo", "protect": ["schema/"], "protect_compiled": [["^(?:.+/)?schema/", true]], "check_commands": ["true"]}');
INSERT INTO "rules" VALUES(2,'m2','mandate',1,'never','{"id": "m2", "kind": "mandate", "text": "\u8acb\u6c42\u306f\u505c\u6b62", "enforce": true, "author": "owner", "issued_at": "2027-01-04T23:37:54.179Z", "scope": "AGENT:ada", "branch": "topic", "deny_actions": ["release"], "require_body": ["Tests"]}');
INSERT INTO "rules" VALUES(3,'m3','mandate',0,'','{"id": "m3", "kind": "mandate", "text": "Brief", "author": "owner", "issued_at": "2027-01-04T23:37:54.244Z", "expires_at": "2027-01-05T00:37:54.239Z", "revoked_at": "2027-01-04T23:37:54.306Z"}');
INSERT INTO "rules" VALUES(4,'c4','contract',0,'never','{"id": "c4", "kind": "contract", "text": "The job queue stays in SQLite, behind one interface, until a worker has to run on a second machine.", "author": "owner", "issued_at": "2027-01-04T23:37:58.286Z", "project": "/example/repo", "source": "convention cv-6b0919a6, with dissent D1: `mandatemarshal synthesis report cv-6b0919a6`"}');
CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    worktree   TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    ended      INTEGER,
    state      TEXT NOT NULL
, place TEXT NOT NULL DEFAULT 'here');
INSERT INTO "runs" VALUES('mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb','/example/repo','2027-01-04T23:37:57.552Z',NULL,'{"id":"mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb","worktree":"/example/repo","project":"/example/repo","version":"2.0.0","startedAt":"2027-01-04T23:37:54.594Z","updatedAt":"2027-01-04T23:37:57.552Z","agent":"ada","phase":"escalated","eventCount":14,"lastEvent":"review-verdict","task":{"builds":false,"ofOwner":true,"branch":"topic"},"candidate":{"id":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","content":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","head":"4a620b4cd4cd14e22fdb88b8ebd77c899074c3a3"},"terms":{"base":{"tree":"197ccb5424f5fd7ebfc4810d8cb47fc85043d918","commit":"34cbed53b71797ef4cb0a4a55596b10d961dfc67"},"contracts":["c-d22bc286","c1"]},"checks":[{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0}],"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}],"verified":true,"roundSpent":true,"reviewThread":"fresh-reviewer-3c58d0a3816c","reviews":[{"thread":"fresh-reviewer-7606c3edec13","trust":"observed","candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","content":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","shown":["64da702e8f358e9e2612d6f57eec6c8fe0375283"],"verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F1","dispute":"Checked","overruled":"Agreed"}]},{"thread":"fresh-reviewer-3c58d0a3816c","trust":"observed","candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24","tree":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","content":"21ae52cb30f0eb83be43fb7edbca9bbcb755ace7","shown":["64da702e8f358e9e2612d6f57eec6c8fe0375283"],"verdict":"ESCALATE","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F2"}]}],"questions":[{"code":"RUN_RECEIPT_REVIEWER_ESCALATED","escalation":{"schemaVersion":1,"source":"reviewer","conflict":{"existingRule":"A reviewer reports findings and decides no question of design or authority.","newRequirement":"The change under review.","whyConflict":"The reviewer escalated: Scripted."},"investigation":{"checked":["src/app.py:1: The empty case is not handled."],"simultaneouslySatisfiable":"uncertain"},"options":[{"name":"continue","description":"Send the change to a fresh reviewer, with your note.","preservesOwnerContract":true,"reversibility":"reversible"},{"name":"abort","description":"End the run. The files stay as they are.","preservesOwnerContract":true,"reversibility":"reversible"}],"decisionRequired":"The reviewer escalated: Scripted. How should the run go on?","heldAction":"Review and completion of this run"},"candidateId":"sha256:330aafa2b4f5dbd51f8f735f38bf3d6cb9e5fa8ecbf8480b2033c807c6b3dc24"}],"played":[{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}},{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.031}}],"fixRounds":1}','here');
INSERT INTO "runs" VALUES('mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb','/example/repo','2027-01-04T23:37:56.030Z',52,'{"id":"mm-20270104-34b74b18-8554-4b5a-9226-f7bbc92beabb","worktree":"/example/repo","project":"/example/repo","version":"2.0.0","startedAt":"2027-01-04T23:37:54.765Z","updatedAt":"2027-01-04T23:37:56.030Z","agent":"ada","phase":"completed","eventCount":35,"lastEvent":"run-completed","origin":{"candidate":{"id":"sha256:e565aeb85d25e5da919a94049575c4a33b3b0c558e99bc104907a2442750ae2b","tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","content":"7c681d3480f294e3bfb8ca920a9a165581d48c46","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"words":"topic at 93df9e0702, with no uncommitted edits","branch":"topic"},"destination":{"to":"checkout"},"workspace":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","delivery":{"to":"checkout"},"task":{"builds":true,"objective":"The value is 2.","ofOwner":true},"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"It is small."},"objective":{"outcome":"The value is 2."},"ownership":{"allowedPaths":["src/"]},"interfaces":[],"constraints":[],"executionContract":{"forbiddenCommands":["curl"]},"verification":[{"kind":"inspect","target":"the change","success":"exit 0"}],"returnContract":"Say what changed."},"lane":"routine-implementer","implementer":"routine-implementer-ec93b8ac1100","baseline":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","edits":[],"left":"297f58ef3b416dd88e26395bd37484d7c70bd22a"},"attempt":{"content":"64255be3e90733f7da7cc4150e2344fad275c0bc","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"},"launchesBefore":4},"report":{"status":"complete","summary":"Added a line."},"candidate":{"id":"sha256:858fca5017daefa363ba8579b024a171035505c1aee73e093bcd26e585c6e8d9","tree":"297f58ef3b416dd88e26395bd37484d7c70bd22a","content":"297f58ef3b416dd88e26395bd37484d7c70bd22a","head":"93df9e0702095f569b901163e74e3d8d8035177e"},"terms":{"base":{"tree":"7c681d3480f294e3bfb8ca920a9a165581d48c46","commit":"93df9e0702095f569b901163e74e3d8d8035177e"},"contracts":["c-d22bc286","c1"]},"earlierBase":"7c681d3480f294e3bfb8ca920a9a165581d48c46","checks":[{"command":"true","source":"contract c1","passed":true,"seconds":0.01,"sandbox":"bubblewrap","exitCode":0}],"facts":[{"field":"contracts","subject":"c-d22bc286, c1","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"forbiddenCommands","subject":"curl","result":"unchecked","trust":"unavailable","verifiedBy":"nobody"},{"field":"allowedPaths","subject":"src/","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}],"verified":true,"reviewThread":"fresh-reviewer-f307dfe424c6","reviews":[{"thread":"fresh-reviewer-21a8f537b905","trust":"observed","candidateId":"sha256:91e3ec49f57d7553dc0e067e2be2e04619755a9a0f787c601e0a33bafd709e6b","tree":"64255be3e90733f7da7cc4150e2344fad275c0bc","content":"64255be3e90733f7da7cc4150e2344fad275c0bc","verdict":"FIX","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F1"}]},{"thread":"fresh-reviewer-f307dfe424c6","trust":"observed","candidateId":"sha256:858fca5017daefa363ba8579b024a171035505c1aee73e093bcd26e585c6e8d9","tree":"297f58ef3b416dd88e26395bd37484d7c70bd22a","content":"297f58ef3b416dd88e26395bd37484d7c70bd22a","verdict":"PASS","reason":"Scripted."}],"played":[{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}},{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.04}},{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.038}},{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}},{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.038}},{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.03}}],"fixRounds":3}','checkout');
INSERT INTO "runs" VALUES('mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924','/example/repo','2027-01-04T23:37:59.969Z',155,'{"id":"mm-20270104-9258ba2d-f315-44b1-ade3-1d876062c924","worktree":"/example/repo","project":"/example/repo","version":"2.0.0","startedAt":"2027-01-04T23:37:59.333Z","updatedAt":"2027-01-04T23:37:59.969Z","agent":"ada","phase":"completed","eventCount":16,"lastEvent":"run-completed","origin":{"candidate":{"id":"sha256:800ba39ca0f9ab4ef90d421f632e36151b179201bade9b688d30d4479eaff05f","tree":"d6d2d6561200319027580cd2e298075b29791799","content":"d6d2d6561200319027580cd2e298075b29791799","head":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"words":"commit c5a43e8778"},"destination":{"to":"ref","name":"refs/mandatemarshal/queue/a/98600665"},"workspace":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0","delivery":{"to":"ref","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"task":{"builds":true,"objective":"Write a","checks":["true"],"ofOwner":true},"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"The paths are given and no complexity trigger is known."},"objective":{"outcome":"Write a"},"ownership":{"allowedPaths":["a"]},"interfaces":[],"constraints":[],"executionContract":{},"verification":[{"kind":"inspect","target":"the whole change","success":"It meets the objective."}],"returnContract":"Say what changed, what you ran, and what you left undone."},"lane":"routine-implementer","implementer":"routine-implementer-3bad0554319d","baseline":{"tree":"d6d2d6561200319027580cd2e298075b29791799","edits":[],"left":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43"},"attempt":{"content":"d6d2d6561200319027580cd2e298075b29791799","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"}},"report":{"status":"complete"},"candidate":{"id":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","head":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"terms":{"base":{"tree":"d6d2d6561200319027580cd2e298075b29791799","commit":"c5a43e8778878b465c560b7b2113f1620fd1b468"},"contracts":["c-d22bc286","c1","c4"]},"checks":[{"command":"true","source":"--check","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0}],"facts":[{"field":"contracts","subject":"c-d22bc286, c1, c4","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"allowedPaths","subject":"a","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}],"verified":true,"reviewThread":"fresh-reviewer-c2fdcf8ab1f5","reviews":[{"thread":"fresh-reviewer-c2fdcf8ab1f5","trust":"observed","candidateId":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","verdict":"PASS","reason":"Scripted."}],"played":[{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.043}},{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.043}}]}','ref');
INSERT INTO "runs" VALUES('mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6','/example/repo','2027-01-04T23:38:00.600Z',NULL,'{"id":"mm-20270104-aee4a594-e077-4a04-9c67-3b1e9567d5e6","worktree":"/example/repo","project":"/example/repo","version":"2.0.0","startedAt":"2027-01-04T23:38:00.090Z","updatedAt":"2027-01-04T23:38:00.600Z","agent":"ada","phase":"escalated","eventCount":14,"lastEvent":"review-verdict","origin":{"candidate":{"id":"sha256:f16e5e748d78d8bff74796b09691578e0ecb97556dd10a5e1e591c6701e36455","tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"words":"commit de5937170c"},"destination":{"to":"ref","name":"refs/mandatemarshal/queue/b/b251b5fa"},"workspace":"/example/home/.mandatemarshal-workspaces/repo-061fdb1d7e/run-1/repo","task":{"builds":true,"objective":"Write b","checks":["true"],"ofOwner":true},"packet":{"schemaVersion":1,"routing":{"lane":"routine-implementer","reason":"The paths are given and no complexity trigger is known."},"objective":{"outcome":"Write b"},"ownership":{"allowedPaths":["b"]},"interfaces":[],"constraints":[],"executionContract":{},"verification":[{"kind":"inspect","target":"the whole change","success":"It meets the objective."}],"returnContract":"Say what changed, what you ran, and what you left undone."},"lane":"routine-implementer","implementer":"routine-implementer-13bb29e8adc2","baseline":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","edits":[],"left":"637bd172669a9a6be7337034cd750180f3752b49"},"attempt":{"content":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","ifKilled":{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"failure":"RUN_RECEIPT_INTERRUPTED"}},"report":{"status":"complete"},"candidate":{"id":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9","tree":"637bd172669a9a6be7337034cd750180f3752b49","content":"637bd172669a9a6be7337034cd750180f3752b49","head":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"terms":{"base":{"tree":"47a9fa86a59ae93c152b9c0b6c28c8d6c332ae43","commit":"de5937170ca98c8b6ba94bb36cf665ffb68a8eb0"},"contracts":["c-d22bc286","c1","c4"]},"checks":[{"command":"true","source":"--check","passed":true,"seconds":0.02,"sandbox":"bubblewrap","exitCode":0}],"facts":[{"field":"contracts","subject":"c-d22bc286, c1, c4","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"delegatedGitOperations","subject":"none","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"},{"field":"allowedPaths","subject":"b","result":"passed","trust":"observed","verifiedBy":"mandatemarshal"}],"verified":true,"reviewThread":"fresh-reviewer-af7eb6080549","reviews":[{"thread":"fresh-reviewer-af7eb6080549","trust":"observed","candidateId":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9","tree":"637bd172669a9a6be7337034cd750180f3752b49","content":"637bd172669a9a6be7337034cd750180f3752b49","verdict":"ESCALATE","reason":"Scripted.","findings":[{"severity":"blocking","reference":"src/app.py:1","message":"The empty case is not handled.","id":"F1"}]}],"questions":[{"code":"RUN_RECEIPT_REVIEWER_ESCALATED","escalation":{"schemaVersion":1,"source":"reviewer","conflict":{"existingRule":"A reviewer reports findings and decides no question of design or authority.","newRequirement":"Write b","whyConflict":"The reviewer escalated: Scripted."},"investigation":{"checked":["src/app.py:1: The empty case is not handled."],"simultaneouslySatisfiable":"uncertain"},"options":[{"name":"continue","description":"Send the change to a fresh reviewer, with your note.","preservesOwnerContract":true,"reversibility":"reversible"},{"name":"abort","description":"End the run. The files stay as they are.","preservesOwnerContract":true,"reversibility":"reversible"}],"decisionRequired":"The reviewer escalated: Scripted. How should the run go on?","heldAction":"Review and completion of this run"},"candidateId":"sha256:1a020a99cfd580f6bf7a92e657db59d5bb91374a75e092956e09139226d53fc9"}],"played":[{"role":"routine-implementer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.044}},{"role":"fresh-reviewer","host":"command","trust":"observed","requested":{"effort":"medium"},"usage":{"seconds":0.045}}]}','ref');
CREATE TABLE spending (
    day   TEXT PRIMARY KEY,
    usage TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "spending" VALUES('2027-01-04','{"seconds":0.903}');
CREATE TABLE team (
    address TEXT NOT NULL, -- libpq's parameters as JSON, never with a password
    reading TEXT NOT NULL, -- when the server was last read, by its clock and by ours
    waiver  TEXT           -- when the Owner waived a stale copy, and for how long
);
INSERT INTO "team" VALUES('{"passfile": "/example/home/.pgpass", "user": "admin", "dbname": "postgres", "host": "/example/sockets", "port": "20615", "fallback_application_name": "mandatemarshal", "sslcertmode": "allow", "target_session_attrs": "primary"}','[[3738.63636384, 1799105881.728531], 1799105881.728302, 900.0]',NULL);
CREATE TABLE team_mandates (
    id      TEXT PRIMARY KEY,
    enforce INTEGER NOT NULL,
    ends    TEXT NOT NULL,
    record  TEXT NOT NULL
);
INSERT INTO "team_mandates" VALUES('t-2b10141e',1,'never','{"id": "t-2b10141e", "kind": "mandate", "text": "Freeze", "enforce": true, "author": "owner", "issued_at": "2027-01-04T23:38:01.722Z", "deny_actions": ["push"], "source": "team"}');
CREATE TABLE threads (
    project TEXT NOT NULL,
    thread  TEXT NOT NULL,
    PRIMARY KEY (project, thread)
) WITHOUT ROWID;
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-21a8f537b905');
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-3c58d0a3816c');
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-7606c3edec13');
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-af7eb6080549');
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-c2fdcf8ab1f5');
INSERT INTO "threads" VALUES('/example/repo','fresh-reviewer-f307dfe424c6');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-13bb29e8adc2');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-3bad0554319d');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-468de471401f');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-a41e6cffe2e0');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-a6611fd28b30');
INSERT INTO "threads" VALUES('/example/repo','routine-implementer-ec93b8ac1100');
CREATE TABLE writers (
    session TEXT NOT NULL,
    run     TEXT NOT NULL,
    PRIMARY KEY (session, run)
) WITHOUT ROWID;
INSERT INTO "writers" VALUES('s1','mm-20270104-0aec7ff6-3851-4f04-8feb-f26c4ba1bceb');
CREATE INDEX events_by_stream ON events (stream);
CREATE TRIGGER events_are_not_changed BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER events_are_not_removed BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE INDEX gate_passes_in_order ON gate_passes (project);
CREATE INDEX gate_passes_by_base ON gate_passes (project, base);
CREATE INDEX gate_passes_by_tree ON gate_passes (project, tree);
CREATE INDEX gate_files_by_result ON gate_files (path, after);
CREATE INDEX gate_blobs_by_blob ON gate_blobs (blob);
CREATE INDEX gate_carries_by_tree ON gate_carries (project, tree);
CREATE INDEX rules_by_end ON rules (ends);
CREATE INDEX deliveries_by_time ON deliveries (at);
CREATE INDEX ended_runs ON runs (worktree, ended);
CREATE INDEX team_mandates_by_end ON team_mandates (ends);
CREATE UNIQUE INDEX one_live_run_here ON runs (worktree) WHERE ended IS NULL AND place = 'here';
CREATE INDEX live_runs ON runs (worktree) WHERE ended IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('notices',1);
COMMIT;
PRAGMA user_version = 2;
