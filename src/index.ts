export { CupelError } from "./errors.js";
