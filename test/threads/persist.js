import { setTimeout as sleep } from "node:timers/promises";

/** Tries again while the database restarts. */
export async function persist(attempt) {
  for (let triesLeft = 600; ; triesLeft--) {
    try {
      return await attempt();
    } catch (error) {
      if (triesLeft === 0) throw error;
      await sleep(50);
    }
  }
}
