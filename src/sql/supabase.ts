import type { SqlFile } from "./model.ts";

/** Supabase's migrations lean on schemas and roles that the platform creates. */
export function expectsSupabase(files: SqlFile[]): boolean {
  const mentions = (pattern: RegExp) => files.some((file) => pattern.test(file.text));
  if (mentions(/create\s+schema\s+(?:if\s+not\s+exists\s+)?"?auth\b/i)) return false;
  return files.some((file) => /(?:^|[\\/])supabase[\\/]/.test(file.path)) || mentions(/\bauth"?\."?(?:users|uid)\b/i);
}

export const supabaseExtensions = ["pgcrypto", "uuid-ossp"];

export const supabaseSession = "SET search_path = public, extensions";

/** As much of the platform as migrations and policies usually touch. */
export const supabaseStubs = `
  CREATE ROLE anon;
  CREATE ROLE authenticated;
  CREATE ROLE service_role BYPASSRLS;
  CREATE SCHEMA auth;
  CREATE SCHEMA storage;
  CREATE SCHEMA extensions;
  CREATE EXTENSION pgcrypto SCHEMA extensions;
  CREATE EXTENSION "uuid-ossp" SCHEMA extensions;
  CREATE PUBLICATION supabase_realtime;
  GRANT USAGE ON SCHEMA auth, storage, extensions TO anon, authenticated, service_role;
  ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated, service_role;
  ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon, authenticated, service_role;

  CREATE TABLE auth.users (
    id uuid PRIMARY KEY, aud varchar(255), role varchar(255), email varchar(255), phone text,
    raw_app_meta_data jsonb, raw_user_meta_data jsonb, email_confirmed_at timestamptz, last_sign_in_at timestamptz,
    created_at timestamptz, updated_at timestamptz, deleted_at timestamptz, is_anonymous boolean NOT NULL DEFAULT false
  );
  CREATE FUNCTION auth.jwt() RETURNS jsonb STABLE RETURN nullif(current_setting('request.jwt.claims', true), '')::jsonb;
  CREATE FUNCTION auth.uid() RETURNS uuid STABLE
    RETURN coalesce(nullif(current_setting('request.jwt.claim.sub', true), ''), auth.jwt() ->> 'sub')::uuid;
  CREATE FUNCTION auth.role() RETURNS text STABLE RETURN auth.jwt() ->> 'role';
  CREATE FUNCTION auth.email() RETURNS text STABLE RETURN auth.jwt() ->> 'email';

  CREATE TABLE storage.buckets (
    id text PRIMARY KEY, name text NOT NULL, owner uuid, public boolean DEFAULT false,
    file_size_limit bigint, allowed_mime_types text[], created_at timestamptz, updated_at timestamptz
  );
  CREATE TABLE storage.objects (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), bucket_id text REFERENCES storage.buckets, name text,
    owner uuid, owner_id text, metadata jsonb, created_at timestamptz, updated_at timestamptz
  );
  CREATE FUNCTION storage.foldername(name text) RETURNS text[] RETURN trim_array(string_to_array(name, '/'), 1);
  CREATE FUNCTION storage.filename(name text) RETURNS text RETURN split_part(name, '/', -1);
  CREATE FUNCTION storage.extension(name text) RETURNS text RETURN split_part(name, '.', -1);
`;
