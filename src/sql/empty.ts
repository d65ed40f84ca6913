import type { EmbeddedPostgres } from "agentflow/sql";

// Whatever is made after initdb has an oid of 16384 or more, so the loop finds anything that outlived the schemas.
const emptying = `
  DISCARD TEMP;
  DO $$
  DECLARE
    name name;
    remains boolean;
  BEGIN
    FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' LOOP
      EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', name);
    END LOOP;
    FOR name IN SELECT rolname FROM pg_roles WHERE oid >= 16384 LOOP
      EXECUTE format('DROP OWNED BY %I; DROP ROLE %1$I', name);
    END LOOP;
    FOR name IN
      SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
      WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' AND attname = 'oid' AND relname <> 'pg_namespace'
    LOOP
      EXECUTE format('SELECT EXISTS (SELECT FROM pg_catalog.%I WHERE oid >= 16384)', name) INTO remains;
      IF remains THEN RAISE '% is not empty', name; END IF;
    END LOOP;
  END $$;
  CREATE SCHEMA public;`;

/** Drops all that migrations made. False if something is left, such as a publication. */
export function empty(db: EmbeddedPostgres): Promise<boolean> {
  return db.exec(emptying).then(
    () => true,
    () => false,
  );
}
