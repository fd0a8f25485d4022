SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.history (
    token text NOT NULL,
    project integer NOT NULL,
    change bigint NOT NULL
);
CREATE TABLE public.keys (
    id text NOT NULL,
    digest text NOT NULL,
    user_name text NOT NULL,
    projects text NOT NULL,
    created_at double precision NOT NULL,
    revoked_at double precision
);
CREATE TABLE public.postings (
    term bigint NOT NULL,
    shelf integer NOT NULL,
    place integer NOT NULL
);
CREATE TABLE public.projects (
    number integer NOT NULL,
    id text NOT NULL,
    last_change bigint NOT NULL
);
CREATE SEQUENCE public.projects_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.projects_number_seq OWNED BY public.projects.number;
CREATE TABLE public.records (
    project integer NOT NULL,
    author text NOT NULL,
    id text NOT NULL,
    memory_id text NOT NULL,
    audience text NOT NULL,
    shelf integer NOT NULL,
    place integer,
    arrival bigint NOT NULL,
    change bigint NOT NULL,
    token text NOT NULL,
    stored_at double precision NOT NULL,
    forgotten boolean NOT NULL,
    edited boolean NOT NULL,
    size integer NOT NULL,
    user_label text NOT NULL,
    agent_label text NOT NULL,
    category text NOT NULL,
    terms bytea NOT NULL,
    metadata text NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.shelves (
    number integer NOT NULL,
    project integer NOT NULL,
    owner text NOT NULL,
    project_name text NOT NULL,
    memories integer NOT NULL,
    size bigint NOT NULL,
    last_place integer NOT NULL,
    created_at double precision NOT NULL,
    changed_at double precision NOT NULL
);
CREATE SEQUENCE public.shelves_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.shelves_number_seq OWNED BY public.shelves.number;
ALTER TABLE ONLY public.projects ALTER COLUMN number SET DEFAULT nextval('public.projects_number_seq'::regclass);
ALTER TABLE ONLY public.shelves ALTER COLUMN number SET DEFAULT nextval('public.shelves_number_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.history VALUES ('c65db2fabd7c6781fddc193d1eb4de63', 1, 1);
INSERT INTO public.history VALUES ('95eb4fe333ea6af284d1bcf74d044945', 1, 2);
INSERT INTO public.history VALUES ('fe533434d5f7e414776f0022b5cfbcf0', 1, 3);
INSERT INTO public.history VALUES ('64d645a75f3cf04dc78866c9573748e0', 1, 4);
INSERT INTO public.history VALUES ('0e28a6b7ff489184d4c9daf837cc6ca8', 1, 5);
INSERT INTO public.history VALUES ('13f5e7c08cbf69cc59130ea5e657cf66', 1, 6);
INSERT INTO public.history VALUES ('03ffb9c9fd97e0cae6dbb2d69074243e', 1, 7);
INSERT INTO public.history VALUES ('f383d6d6c21d8b610ac51e5734c7c293', 2, 1);
INSERT INTO public.history VALUES ('79b649090de2ed21a0c5be9033b31218', 1, 8);
INSERT INTO public.history VALUES ('234fe3d07e1c5f515c3f18fcf57270b3', 1, 9);
INSERT INTO public.history VALUES ('2d0dd38313ae52d3a55020a6bc80418a', 1, 10);
INSERT INTO public.history VALUES ('cbec0e37ccd87d47ce1be0d71651e9df', 1, 11);
INSERT INTO public.keys VALUES ('mp_15fb78d64b', 'e541621c8f236073ae1d759c753887a110467de02bbb31ec0b06240724f2ab96', 'dana', '[]', 1798739253.3816304, NULL);
INSERT INTO public.keys VALUES ('mp_8fd608d2a5', '1f14aeceeb62d69a3891396bdc6479abfa1a8983d6ac1265920cca67286729f8', 'eli', '["shop"]', 1798739254.2338195, NULL);
INSERT INTO public.keys VALUES ('mp_84a57eb1e3', 'b15c1d54e889f446df1cecf1cfcc81f330c4d3b62c220969e31fe9a8fb703ada', 'dana', '[]', 1798739254.9847975, 1798739255.7204258);
INSERT INTO public.postings VALUES (-3747916075626603103, 1, 1);
INSERT INTO public.postings VALUES (6004206365013336367, 1, 1);
INSERT INTO public.postings VALUES (-2384697158312000152, 1, 1);
INSERT INTO public.postings VALUES (8127072546386378785, 2, 1);
INSERT INTO public.postings VALUES (2829680008513919240, 2, 1);
INSERT INTO public.postings VALUES (1212366760143743210, 2, 1);
INSERT INTO public.postings VALUES (-8441162062653187176, 2, 1);
INSERT INTO public.postings VALUES (4086910370041335029, 2, 1);
INSERT INTO public.postings VALUES (-5332037443797967006, 1, 4);
INSERT INTO public.postings VALUES (8470358347044855937, 1, 4);
INSERT INTO public.postings VALUES (-3251010335985114292, 1, 4);
INSERT INTO public.postings VALUES (-543897185629204723, 1, 4);
INSERT INTO public.postings VALUES (-918574642749868243, 1, 4);
INSERT INTO public.postings VALUES (1771704615042559188, 1, 4);
INSERT INTO public.postings VALUES (8765720358646715378, 1, 4);
INSERT INTO public.postings VALUES (7895250377115453942, 1, 4);
INSERT INTO public.postings VALUES (1872194249003099669, 3, 1);
INSERT INTO public.postings VALUES (-4915584226051401005, 4, 1);
INSERT INTO public.postings VALUES (906836224708834635, 4, 1);
INSERT INTO public.postings VALUES (8219661854420308656, 4, 1);
INSERT INTO public.postings VALUES (2320182162810075519, 1, 5);
INSERT INTO public.postings VALUES (2007628263768845082, 1, 5);
INSERT INTO public.postings VALUES (4906073613197128536, 1, 5);
INSERT INTO public.postings VALUES (205589806392023192, 1, 3);
INSERT INTO public.postings VALUES (-441712626894597078, 1, 3);
INSERT INTO public.projects VALUES (2, 'blog', 1);
INSERT INTO public.projects VALUES (1, 'shop', 11);
INSERT INTO public.records VALUES (1, 'dana', 'retries', 'mem_992cdd653f906e624015d0f11d5d76bc', 'team', 1, 1, 1, 1, 'c65db2fabd7c6781fddc193d1eb4de63', 1798739255.9371696, false, false, 63, '', '', 'decision', '\x6805eeb591dae7dea1dd4cc02fbafccb2f61c298e0395353', '{"files":["pay.py"],"nested":{"a":[1,null]}}', 'Retries cap at 60 s');
INSERT INTO public.records VALUES (1, 'dana', 'private', 'mem_aa5ca9fa32a5f4df4fd8e8ddfa2833e4', 'me', 2, 1, 2, 2, '95eb4fe333ea6af284d1bcf74d044945', 1798739255.9371696, false, false, 29, '', '', 'note', '\xeae8db1b2531d31008197fb7f90a4527f58c2c03549fb738989b0dc4d3f7da8a218030ff6b29c970', '{}', 'My zebra calls parseInvoice');
INSERT INTO public.records VALUES (1, 'eli', 'retries', 'mem_0065a500652c29bb20a597baabf15b8b', 'team', 1, 4, 6, 6, '13f5e7c08cbf69cc59130ea5e657cf66', 1798739255.9803495, false, false, 29, '', '', 'note', '\x4ce37bf25217e2d20d8f3c3064b073f8d42c88e2f55b9618621f57f931cc00b681a0dfeb09c28c75f649bc1c6390916d2d7736af3a9140f3f2138c313918a679', '{}', '接続を再試行します');
INSERT INTO public.records VALUES (1, 'eli', 'own', 'mem_41e89be10412e8235ded5684f302519b', 'me', 3, 1, 7, 7, '03ffb9c9fd97e0cae6dbb2d69074243e', 1798739255.9803495, false, false, 21, '', '', 'note', '\x15e65b0ac05efb19', '{}', 'A giraffe of my own');
INSERT INTO public.records VALUES (2, 'dana', '990865779acf5259df4ad716', 'mem_af2ee1b5a11c180638b4607c2d242060', 'me', 4, 1, 1, 1, 'f383d6d6c21d8b610ac51e5734c7c293', 1798739255.9878185, false, false, 31, '', '', 'note', '\xb0128d2ee81a1272d35ab1b63056c8bb4bf539e3bdba950c', '{}', 'Posts are drafts until Monday');
INSERT INTO public.records VALUES (1, 'dana', 'gone', 'mem_76dc6d82ac1ce6d0f397d9f781af50b2', 'team', 1, NULL, 8, 8, '79b649090de2ed21a0c5be9033b31218', 1798739255.99672, true, false, 0, '', '', '', '\x', '{}', '');
INSERT INTO public.records VALUES (1, 'dana', 'shared', 'mem_dac6b5d9bfb6ba641eb04fc010c4f02f', 'team', 1, 5, 9, 9, '234fe3d07e1c5f515c3f18fcf57270b3', 1798739255.99672, false, false, 16, '', '', 'note', '\x1aebf9de4487dc1b5833882cf5df15447ff97d5c62f13220', '{}', 'Le café ferme');
INSERT INTO public.records VALUES (1, 'dana', 'never', 'mem_1f4a62bc3f4e350bb4aceed41aab767f', 'me', 2, NULL, 10, 10, '2d0dd38313ae52d3a55020a6bc80418a', 1798739255.99672, true, false, 0, '', '', '', '\x', '{}', '');
INSERT INTO public.records VALUES (1, 'dana', '624e59d33a88d86bbd3b1aaa', 'mem_12ff860c885841145848ae74c62156d3', 'team', 1, 3, 5, 11, 'cbec0e37ccd87d47ce1be0d71651e9df', 1798739255.973572, false, true, 24, 'alice', 'bot', 'note', '\x2a9424c5b4b8def9981870f3d666da02', '{}', 'Backoff is exponential');
INSERT INTO public.shelves VALUES (3, 1, 'eli', '', 1, 21, 1, 1798739255.9803495, 1798739255.9803495);
INSERT INTO public.shelves VALUES (4, 2, 'dana', 'Blog', 1, 31, 1, 1798739255.9878185, 1798739255.9878185);
INSERT INTO public.shelves VALUES (2, 1, 'dana', 'Shop', 1, 29, 2, 1798739255.9371696, 1798739255.99672);
INSERT INTO public.shelves VALUES (1, 1, '', 'Shop', 4, 132, 5, 1798739255.9371696, 1798739256.0113106);
SELECT pg_catalog.setval('public.projects_number_seq', 2, true);
SELECT pg_catalog.setval('public.shelves_number_seq', 4, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (token);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_by_digest UNIQUE (digest);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (term, shelf, place);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_by_id UNIQUE (id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (project, author, id);
ALTER TABLE ONLY public.shelves
    ADD CONSTRAINT shelves_by_owner UNIQUE (owner, project);
ALTER TABLE ONLY public.shelves
    ADD CONSTRAINT shelves_pkey PRIMARY KEY (number);
CREATE UNIQUE INDEX records_by_change ON public.records USING btree (shelf, change);
CREATE UNIQUE INDEX records_by_memory_id ON public.records USING btree (memory_id);
CREATE UNIQUE INDEX records_by_place ON public.records USING btree (shelf, place);
