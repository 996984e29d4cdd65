// A program of its own, which starts when a process dies while its run works in the user's folder. It sets aside what
// the run's commands have made of the protected paths, since git would load a hook without waiting for our next start.
import { OpenWork } from "./open-work.ts";
import { setAsideAfterKill } from "./unchecked.ts";

setAsideAfterKill(new OpenWork(process.argv[2] as string), performance.timeOrigin);
