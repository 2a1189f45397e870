# For each package named on the command line, a line with its folder and its build, parted by a tab.
# The build has a hash of the code, since new code can be installed at the same version.
for (name in commandArgs(trailingOnly = TRUE)) {
  folder <- c(find.package(name, quiet = TRUE), "")[1]
  build <- if (nzchar(folder)) format(packageVersion(name)) else "none"
  if (nzchar(folder) && !identical(packageDescription(name)$Priority, "base")) {
    code <- list.files(file.path(folder, c("R", "libs")), recursive = TRUE, full.names = TRUE)
    build <- paste0(build, " #", paste(substr(tools::md5sum(code), 1, 8), collapse = ""))
  }
  cat("\n", normalizePath(folder, mustWork = FALSE), "\t", build, sep = "")
}
