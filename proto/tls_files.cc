#include "proto/tls_files.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace bilayer {
namespace {

absl::StatusOr<std::string> ReadText(const std::string& path) {
  if (path.empty()) return "";
  const std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

// The first object in `text`, or null. It never asks for a password.
template <class T>
auto Parse(const std::string& text, T* (*read)(BIO*, T**, pem_password_cb*, void*),
           void (*destroy)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> bytes(
      BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  return std::unique_ptr<T, void (*)(T*)>(read(bytes.get(), nullptr, no_password, nullptr),
                                          destroy);
}

absl::Status Unusable(const std::string& path, std::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the TLS files are unusable: ", path, " ", cause));
}

}  // namespace

absl::StatusOr<TlsFiles> ReadTlsFiles(const TlsFiles& paths) {
  if (paths.certificate.empty() != paths.key.empty()) {
    return absl::InvalidArgumentError("a TLS certificate and its key go together");
  }
  TlsFiles text;
  ABSL_ASSIGN_OR_RETURN(text.certificate, ReadText(paths.certificate));
  ABSL_ASSIGN_OR_RETURN(text.key, ReadText(paths.key));
  ABSL_ASSIGN_OR_RETURN(text.authority, ReadText(paths.authority));
  const absl::Cleanup forget_errors = ERR_clear_error;
  if (!paths.authority.empty() && Parse(text.authority, PEM_read_bio_X509, X509_free) == nullptr) {
    return Unusable(paths.authority, "holds no PEM certificate");
  }
  if (paths.key.empty()) return text;
  const auto certificate = Parse(text.certificate, PEM_read_bio_X509, X509_free);
  if (certificate == nullptr) return Unusable(paths.certificate, "holds no PEM certificate");
  const auto key = Parse(text.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (key == nullptr || X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Unusable(paths.key, "is not the certificate's unencrypted PEM key");
  }
  return text;
}

}  // namespace bilayer
