/** `user_id`, `userId` and `UserID` are one argument. */
export function argumentKey(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, "");
}
