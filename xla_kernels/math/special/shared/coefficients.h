// Written by tools/special_coefficients.py.
// clang-format off
#pragma once

namespace jaxcomplex {

struct Term { double hi, lo; };
template <int kSize> struct Terms { Term at[kSize]; };

// 3.1415926535897932385
template <class T> struct Pi;
template <> struct Pi<double> {
  static constexpr double kWords[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53,
      -0x1.f1976b7ed8fbcp-109};
};

// 0.56418958354775628695
template <class T> struct OneOverRootPi;
template <> struct OneOverRootPi<double> {
  static constexpr double kWords[] = {0x1.20dd750429b6dp-1, 0x1.1ae3a914fed8p-57,
      -0x1.3cbbebf65f145p-112};
};

// 0.88622692545275801365
template <class T> struct HalfRootPi;
template <> struct HalfRootPi<double> {
  static constexpr double kWords[] = {0x1.c5bf891b4ef6bp-1, -0x1.618f13eb7ca89p-55,
      -0x1.b1f0071b7aae4p-111};
};

// 0.7071067811865475244
template <class T> struct RootHalf;
template <> struct RootHalf<double> {
  static constexpr double kWords[] = {0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55,
      0x1.57d3e3adec175p-109};
};

// 13.866339988258397742
template <class T> struct TrapezoidFrequency;
template <> struct TrapezoidFrequency<double> {
  static constexpr double kWords[] = {0x1.bbb90ea3992ddp+3, -0x1.8c95303360fc2p-57,
      0x1.542e9f8848fa1p-114};
};

// 0.91893853320467274178
template <class T> struct HalfLogTwoPi;
template <> struct HalfLogTwoPi<double> {
  static constexpr double kWords[] = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55,
      -0x1.b7f70c13dc1ccp-110};
};

// 1.4616321449683623413
template <class T> struct DigammaZero;
template <> struct DigammaZero<double> {
  static constexpr double kWords[] = {0x1.762d86356be3fp+0, 0x1.b86a722197829p-54,
      0x1.e0d62a6be90c7p-109};
};

// 5.4365636569180904707
template <class T> struct TwoE;
template <> struct TwoE<double> {
  static constexpr double kWords[] = {0x1.5bf0a8b145769p+2, 0x1.4d57ee2b1013ap-52,
      -0x1.618713a31d3e2p-108};
};

// -0.3678794411714423216
template <class T> struct MinusOneOverE;
template <> struct MinusOneOverE<double> {
  static constexpr double kWords[] = {-0x1.78b56362cef38p-2, 0x1.ca8a4270fadf5p-57,
      0x1.837912b3fd2aap-111};
};

// 0.57721566490153286061
template <class T> struct EulerGamma;
template <> struct EulerGamma<double> {
  static constexpr double kWords[] = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58,
      -0x1.34a95e3133c51p-112};
};

// 0.79788456080286535588
template <class T> struct RootTwoOverPi;
template <> struct RootTwoOverPi<double> {
  static constexpr double kWords[] = {0x1.9884533d43651p-1, -0x1.cbc0d30ebfd15p-55,
      -0x1.c7402c7d60cfbp-111};
};

// expm1(r) / r, up to 0.3468
struct ExcessSeries {
  static constexpr int kFloatTerms = 8, kTerms = 14, kDoubleWords = 3;
  static constexpr Terms<14> kTable = {{
    {0x1p+0,0x0p+0}, {0x1p-1,0x0p+0}, {0x1.5555555555555p-3,0x1.5555555555555p-57},
    {0x1.5555555555555p-5,0x1.5555555555555p-59}, {0x1.1111111111111p-7,0x1.1111111111111p-63},
    {0x1.6c16c16c16c17p-10,-0x1.f49f49f49f49fp-65}, {0x1.a01a01a01a01ap-13,0x1.a01a01a01a01ap-73},
    {0x1.a01a01a01a01ap-16,0x1.a01a01a01a01ap-76}, {0x1.71de3a556c734p-19,-0x1.c154f8ddc6cp-73},
    {0x1.27e4fb7789f5cp-22,0x1.cbbc05b4fa99ap-76}, {0x1.ae64567f544e4p-26,-0x1.c062e06d1f209p-80},
    {0x1.1eed8eff8d898p-29,-0x1.2aec959e14c06p-83}, {0x1.6124613a86d09p-33,0x1.f28e0cc748ebep-87},
    {0x1.93974a8c07c9dp-37,0x1.05d6f8a2efd1fp-92}}};
};

// sin(r) / r, in r^2, up to 0.633
struct SineSeries {
  static constexpr int kFloatTerms = 6, kTerms = 9, kDoubleWords = 2;
  static constexpr Terms<9> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1.5555555555555p-3,-0x1.5555555555555p-57},
    {0x1.1111111111111p-7,0x1.1111111111111p-63}, {-0x1.a01a01a01a01ap-13,-0x1.a01a01a01a01ap-73},
    {0x1.71de3a556c734p-19,-0x1.c154f8ddc6cp-73}, {-0x1.ae64567f544e4p-26,0x1.c062e06d1f209p-80},
    {0x1.6124613a86d09p-33,0x1.f28e0cc748ebep-87}, {-0x1.ae7f3e733b81fp-41,-0x1.1d8656b0ee8cbp-97},
    {0x1.952c77030ad4ap-49,0x1.ac981465ddc6cp-103}}};
};

// cos(r), in r^2, up to 0.633
struct CosineSeries {
  static constexpr int kFloatTerms = 6, kTerms = 9, kDoubleWords = 3;
  static constexpr Terms<9> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1p-1,0x0p+0}, {0x1.5555555555555p-5,0x1.5555555555555p-59},
    {-0x1.6c16c16c16c17p-10,0x1.f49f49f49f49fp-65}, {0x1.a01a01a01a01ap-16,0x1.a01a01a01a01ap-76},
    {-0x1.27e4fb7789f5cp-22,-0x1.cbbc05b4fa99ap-76}, {0x1.1eed8eff8d898p-29,-0x1.2aec959e14c06p-83},
    {-0x1.93974a8c07c9dp-37,-0x1.05d6f8a2efd1fp-92},
    {0x1.ae7f3e733b81fp-45,0x1.1d8656b0ee8cbp-101}}};
};

// erf(z) / z, in z^2, up to 1
struct ErfSeries {
  static constexpr int kFloatTerms = 11, kTerms = 19, kDoubleWords = 4;
  static constexpr Terms<19> kTable = {{
    {0x1.20dd750429b6dp+0,0x1.1ae3a914fed8p-56}, {-0x1.812746b0379e7p-2,0x1.ee12e49cab7p-57},
    {0x1.ce2f21a042be2p-4,-0x1.2871bc5e00766p-58}, {-0x1.b82ce31288b51p-6,0x1.1015978e7ac92p-61},
    {0x1.565bcd0e6a53fp-8,-0x1.a73e0832f7e39p-64}, {-0x1.c02db40040b86p-11,0x1.d9a497a0f8b0ep-65},
    {0x1.f9a326f9b89b7p-14,0x1.e9a2341c71459p-68}, {-0x1.f4d25c3e0c2ebp-17,-0x1.79b1b9b5c586cp-71},
    {0x1.b9e6c9dc651a3p-20,-0x1.fe08d49bd93ddp-74}, {-0x1.5f742ec43e71ap-23,0x1.d28f03df991d8p-80},
    {0x1.fcc5720624c1cp-27,-0x1.92e82d499b6p-82}, {-0x1.51d7181c5d36dp-30,0x1.edfe29582f8a2p-84},
    {0x1.9e6ad5e55a73p-34,-0x1.bf57a648fd29ep-89}, {-0x1.d8453cb0c46eap-38,0x1.08bb682a55bf7p-93},
    {0x1.f683ae4a97007p-42,-0x1.1f20dde18eb91p-96}, {-0x1.f56f071a885cfp-46,0x1.cc7b158f0ad67p-100},
    {0x1.d70b3537f4765p-50,-0x1.e1ac82fcae896p-107},
    {-0x1.a2007af3447f6p-54,0x1.f33fa807de704p-109},
    {0x1.5f7919bc67b8cp-58,-0x1.ed97289411e8p-113}}};
};

// dawsn(z) / z, in z^2, up to 1
struct DawsonSeries {
  static constexpr int kFloatTerms = 12, kTerms = 19, kDoubleWords = 5;
  static constexpr Terms<19> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1.5555555555555p-1,-0x1.5555555555555p-55},
    {0x1.1111111111111p-2,0x1.1111111111111p-58}, {-0x1.3813813813814p-4,0x1.fb1fb1fb1fb2p-58},
    {0x1.1566abc011567p-6,-0x1.50ffbaa6551p-60}, {-0x1.937e11175f095p-9,-0x1.5ba34d99b2d18p-63},
    {0x1.f09b28ba4d955p-12,0x1.5d17c1f83e8bbp-66}, {-0x1.08db48ebe51c7p-14,-0x1.d7aa2655dac39p-70},
    {0x1.f28db670be53bp-18,-0x1.b8a0dee6a81c7p-72}, {-0x1.a3d5a71b92cd3p-21,-0x1.8d4a562d73466p-81},
    {0x1.3fdfbc45c52eap-24,-0x1.732d38d943a75p-80}, {-0x1.bd0ac3296b624p-28,-0x1.87db354a65235p-85},
    {0x1.1cd3b01a822a6p-31,0x1.b8f2d110310d1p-85}, {-0x1.519297d390c9fp-35,-0x1.4cf9db558f77cp-89},
    {0x1.747e72912d023p-39,-0x1.bcb75498c2cb4p-93}, {-0x1.808286c768445p-43,0x1.25e688dfc0d1dp-97},
    {0x1.74dba97b8be52p-47,0x1.2adc0dd1eee53p-102}, {-0x1.54e6174c62a5ap-51,0x1.10fa7d56e33f7p-105},
    {0x1.26d4d5e132b8cp-55,-0x1.f58c1278b14a4p-111}}};
};

// loggamma(1 + t) / t, up to 0.25
struct LogGammaAtOne {
  static constexpr int kFloatTerms = 13, kTerms = 27, kDoubleWords = 3;
  static constexpr Terms<27> kTable = {{
    {-0x1.2788cfc6fb619p-1,0x1.6cb90701fbfabp-58}, {0x1.a51a6625307d3p-1,0x1.1873d8912200cp-56},
    {-0x1.9a4d55beab2d7p-2,0x1.4c26d1b465993p-59}, {0x1.151322ac7d848p-2,0x1.b5f91211196e5p-57},
    {-0x1.a8b9c17aa6149p-3,-0x1.2e826a4fdae1ap-58}, {0x1.5b40cb100c306p-3,0x1.4a79940f15696p-59},
    {-0x1.2703a1dcea3aep-3,-0x1.6307fd0794ac4p-57}, {0x1.010b36af86397p-3,-0x1.741a635b224a6p-59},
    {-0x1.c806706d57db4p-4,-0x1.56aa806fdd3eep-58}, {0x1.9a01e385d5f8fp-4,0x1.813418f3768cdp-59},
    {-0x1.748c33114c6d6p-4,-0x1.ea5762408072p-61}, {0x1.556ad63243bc4p-4,0x1.5de8580fae81dp-62},
    {-0x1.3b1d971fc5985p-4,0x1.e58607e493dfdp-59}, {0x1.2496df8320c5fp-4,0x1.cf4b4ae040be8p-58},
    {-0x1.11133476e7fep-4,-0x1.dc9a4ff396ee3p-59}, {0x1.00010064cdeb2p-4,0x1.7879d0156affep-59},
    {-0x1.e1e2d311e8abdp-5,0x1.8d2a110ce956bp-59}, {0x1.c71ce3a20b419p-5,-0x1.be9617d035b06p-59},
    {-0x1.af28a1b5688ap-5,-0x1.74741e885fefbp-59}, {0x1.9999b3352d5bap-5,0x1.4951b4c6be56dp-62},
    {-0x1.86186db77bfbfp-5,-0x1.6dedef1f58778p-59}, {0x1.745d1d1778df9p-5,0x1.02b8fe0a898e7p-61},
    {-0x1.642c88591b66dp-5,0x1.1074551cafc6p-59}, {0x1.555556aaafdcdp-5,0x1.54a05fce04ef6p-59},
    {-0x1.47ae151eb9fb7p-5,-0x1.d038d4d4653c2p-59}, {0x1.3b13b189d925ep-5,0x1.f4ad5a89f860cp-59},
    {-0x1.2f684c00002bcp-5,-0x1.055a3ba5e6a12p-59}}};
};

// loggamma(2 + t) / t, up to 0.25
struct LogGammaAtTwo {
  static constexpr int kFloatTerms = 9, kTerms = 18, kDoubleWords = 2;
  static constexpr Terms<18> kTable = {{
    {0x1.b0ee6072093cep-2,0x1.6cb90701fbfabp-58}, {0x1.4a34cc4a60fa6p-2,0x1.1873d8912200cp-56},
    {-0x1.13e001a557607p-4,0x1.fb68be2f8821fp-58}, {0x1.51322ac7d8483p-6,0x1.afc89088cb729p-60},
    {-0x1.e404fc218f5f2p-8,0x1.e4a627cf1eb34p-62}, {0x1.7add6eadb6c3p-9,-0x1.5b7828c7fd7f4p-64},
    {-0x1.38ac5c2bf8e08p-10,0x1.8a4c1cfd9cec8p-65}, {0x1.0b36af86396e9p-11,-0x1.0698d6c892967p-65},
    {-0x1.d3fd4c76d2fc8p-13,0x1.c7c55cfccbb83p-68}, {0x1.a127b0f17d65ap-14,0x1.9d309aa700268p-69},
    {-0x1.78de5bd7c81efp-15,0x1.a20541cde47a6p-72}, {0x1.580dcee66eb02p-16,0x1.260574b258f72p-71},
    {-0x1.3cbc963ce2243p-17,0x1.ea56e6c7d5329p-71}, {0x1.2597a39f34aacp-18,-0x1.bf911462a7d81p-72},
    {-0x1.11b2eb7679541p-19,-0x1.c76b0e65ac63ap-75}, {0x1.0064cdeb22f0fp-20,0x1.d0156affdbc11p-75},
    {-0x1.e2600d93cfd2fp-22,0x1.130ac39e5c106p-76}, {0x1.c76bbb3f07a4dp-23,0x1.d9a2b77769b52p-77}}};
};

// digamma(DigammaZero + t) / t, up to 0.25
struct DigammaAtZero {
  static constexpr int kFloatTerms = 11, kTerms = 23, kDoubleWords = 3;
  static constexpr Terms<23> kTable = {{
    {0x1.ef72bc8ee38acp-1,-0x1.3879eb97bf58dp-55}, {-0x1.c563b54aa1a35p-2,-0x1.c760306906dfep-56},
    {0x1.08b4294d50381p-2,-0x1.14c9424b7ffe7p-56}, {-0x1.4fc1317257da8p-3,-0x1.86b1cc35dbc77p-58},
    {0x1.b9a5b6370f3abp-4,-0x1.a0ad224c7f6d4p-58}, {-0x1.27baba261cc2cp-4,0x1.c6eed9b9d9653p-59},
    {0x1.8fce02b239ca7p-5,-0x1.a118d43d1c735p-59}, {-0x1.0fa7ec36a7d8fp-5,0x1.8423459889f1cp-59},
    {0x1.723d6807edccp-6,0x1.f303ab27fc785p-61}, {-0x1.f970508e1b6a2p-7,0x1.c421634c44343p-62},
    {0x1.5955caaa962f3p-7,0x1.d3608ded8b2bcp-62}, {-0x1.d828079282eb8p-8,0x1.ec963914010e7p-62},
    {0x1.42e1acf81d8dcp-8,0x1.a2c77e2ed9fbbp-63}, {-0x1.b9afc7cee8a14p-9,0x1.223ae20c36451p-63},
    {0x1.2e23345f79aafp-9,-0x1.2f9266b70faf8p-63}, {-0x1.9d626f71d1f7ap-10,-0x1.0f67a25de513ep-64},
    {0x1.1acebbd761089p-10,-0x1.a482162fd1f2ap-64}, {-0x1.82f6345c65b35p-11,0x1.8315c08d7ab29p-66},
    {0x1.08bdae1a261d4p-11,0x1.cb020679ebbe9p-65}, {-0x1.6a3fddea11304p-12,-0x1.2d6d777952af7p-67},
    {0x1.efacab6fb8985p-13,-0x1.794ed862787b1p-69}, {-0x1.531f5dc5eb563p-13,-0x1.3068df0fddde3p-68},
    {0x1.d0080f810fab5p-14,0x1.b88c045b67407p-68}}};
};

// (1 + W) / p, in p, up to 0.25
struct BranchSeries {
  static constexpr int kFloatTerms = 11, kTerms = 22, kDoubleWords = 2;
  static constexpr Terms<22> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1.5555555555555p-2,-0x1.5555555555555p-56},
    {0x1.38e38e38e38e4p-3,-0x1.c71c71c71c71cp-57}, {-0x1.4629b7f0d462ap-4,0x1.203cae759203dp-58},
    {0x1.6c901e573ac9p-5,0x1.e573ac901e574p-61}, {-0x1.a9bbcb24fe29fp-6,-0x1.657786e0b9e5bp-60},
    {0x1.002c98983bc43p-6,0x1.68114a1686dc2p-60}, {-0x1.3b20565de449cp-7,0x1.9d0d2c7a49392p-61},
    {0x1.8a2b4a92630e7p-8,0x1.e1f43a5fcfd8ep-63}, {-0x1.f38df0d491306p-9,0x1.63d431eab0b3ep-64},
    {0x1.3fee464a7d9c5p-9,0x1.a7a275392ace3p-64}, {-0x1.9d620108b4284p-10,-0x1.f3aea02dd16edp-64},
    {0x1.0d075d983b845p-10,0x1.b33dee5835316p-66}, {-0x1.605a95d04e643p-11,-0x1.33fe0282f8b36p-68},
    {0x1.cff7754715cf2p-12,0x1.7bf2f26523bb5p-66}, {-0x1.32e4f1bc682e6p-12,0x1.39cc3aa7c6572p-66},
    {0x1.97a8dfca0994p-13,-0x1.aab9ed949858ap-67}, {-0x1.0fbca7a215b09p-13,0x1.d9438283489f2p-67},
    {0x1.6b701d0eab7e4p-14,-0x1.339c81df0db69p-68}, {-0x1.e77e059770444p-15,0x1.bec1de4ed33ccp-84},
    {0x1.47cc8ab17efb8p-15,0x1.52a7669bbe459p-69}, {-0x1.b9e1207154a3cp-16,0x1.440f4a0489725p-70}}};
};

// the even part of 1 / gamma(1 - t), in t^2, up to 0.25
struct ReciprocalGammaEven {
  static constexpr int kFloatTerms = 6, kTerms = 11, kDoubleWords = 3;
  static constexpr Terms<11> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1.4fcf4026afa2ep-1,0x1.8a3db7a90c42ap-56},
    {0x1.5512320b43fbep-3,0x1.77e9bfd84d0f8p-57}, {-0x1.3b4af28483e21p-7,-0x1.38dbcf40c139bp-61},
    {-0x1.317112ce3a2a8p-10,0x1.0b48922be53b9p-64}, {0x1.0c8a78cd9f9d2p-13,-0x1.6193e5e682992p-67},
    {-0x1.4fad41fc34fbbp-20,-0x1.01776ab160dc8p-75},
    {-0x1.b9986666c225dp-23,-0x1.d12e45de59d01p-79}, {0x1.57bc3fc384334p-28,-0x1.30a82205f48c5p-86},
    {0x1.cae7675c18607p-34,-0x1.d04082c7c66aap-89}, {-0x1.0423bac8ca3fbp-38,0x1.56e661d0c83bp-92}}};
};

// its odd part over t, in t^2, up to 0.25
struct ReciprocalGammaOdd {
  static constexpr int kFloatTerms = 6, kTerms = 10, kDoubleWords = 2;
  static constexpr Terms<10> kTable = {{
    {-0x1.2788cfc6fb619p-1,0x1.6cb90701fbfabp-58}, {0x1.5815e8fa27048p-5,-0x1.b85ea59bc3638p-60},
    {0x1.59af103c34092p-5,0x1.ef8da0241c465p-59}, {-0x1.d919c527f60b2p-8,0x1.a91714b11611fp-62},
    {0x1.c364fe6f1563dp-13,-0x1.6707f71f86f2ep-69}, {0x1.51ce8af47eabep-16,-0x1.26de8c501cb48p-75},
    {-0x1.302509dbc0de3p-20,0x1.bf09003481b1ap-75}, {-0x1.a44b7ba22d629p-28,0x1.4d6f19c81365fp-82},
    {0x1.44b4cedca388fp-30,0x1.f1c4c0ce1c9c5p-84},
    {-0x1.11d065bfaf067p-37,-0x1.16b58cf85bbf4p-91}}};
};

// J0(x) / x^0, in x^2, up to 16
struct J0Series {
  static constexpr int kFloatTerms = 12, kTerms = 17, kDoubleWords = 6;
  static constexpr Terms<17> kTable = {{
    {0x1p+0,0x0p+0}, {-0x1p-2,0x0p+0}, {0x1p-6,0x0p+0},
    {-0x1.c71c71c71c71cp-12,-0x1.c71c71c71c71cp-66}, {0x1.c71c71c71c71cp-18,0x1.c71c71c71c71cp-72},
    {-0x1.23456789abcdfp-24,-0x1.23456789abcdfp-84}, {0x1.02e85c0898b71p-31,-0x1.b6edec0692e65p-87},
    {-0x1.522a43f65486ap-39,0x1.604db055bd075p-93}, {0x1.522a43f65486ap-47,-0x1.604db055bd075p-101},
    {-0x1.0b313289be0b9p-55,0x1.8824198c6f6e1p-109},
    {0x1.5601885e63e5dp-64,-0x1.9b0b430eb27b8p-121},
    {-0x1.69ca9cf3b7f54p-73,0x1.ee6b4638f3a25p-127}, {0x1.4197a7f5154bcp-82,0x1.f414a456b5139p-141},
    {-0x1.e725594ee52e9p-92,-0x1.347419f4f4e12p-146},
    {0x1.3e22d70ef3b5fp-101,-0x1.c01f1502b9c8dp-157},
    {-0x1.69f7da8510bcdp-111,0x1.4c44016cdd3c9p-165},
    {0x1.69f7da8510bcdp-121,-0x1.4c44016cdd3c9p-175}}};
};

// I0(x) / x^0, in x^2, up to 64
struct I0Series {
  static constexpr int kFloatTerms = 18, kTerms = 24, kDoubleWords = 12;
  static constexpr Terms<24> kTable = {{
    {0x1p+0,0x0p+0}, {0x1p-2,0x0p+0}, {0x1p-6,0x0p+0},
    {0x1.c71c71c71c71cp-12,0x1.c71c71c71c71cp-66}, {0x1.c71c71c71c71cp-18,0x1.c71c71c71c71cp-72},
    {0x1.23456789abcdfp-24,0x1.23456789abcdfp-84}, {0x1.02e85c0898b71p-31,-0x1.b6edec0692e65p-87},
    {0x1.522a43f65486ap-39,-0x1.604db055bd075p-93}, {0x1.522a43f65486ap-47,-0x1.604db055bd075p-101},
    {0x1.0b313289be0b9p-55,-0x1.8824198c6f6e1p-109},
    {0x1.5601885e63e5dp-64,-0x1.9b0b430eb27b8p-121},
    {0x1.69ca9cf3b7f54p-73,-0x1.ee6b4638f3a25p-127}, {0x1.4197a7f5154bcp-82,0x1.f414a456b5139p-141},
    {0x1.e725594ee52e9p-92,0x1.347419f4f4e12p-146},
    {0x1.3e22d70ef3b5fp-101,-0x1.c01f1502b9c8dp-157},
    {0x1.69f7da8510bcdp-111,-0x1.4c44016cdd3c9p-165},
    {0x1.69f7da8510bcdp-121,-0x1.4c44016cdd3c9p-175},
    {0x1.40a2dc2460523p-131,0x1.29299f942bdf2p-186},
    {0x1.faaf2fa1c79e5p-142,0x1.75db5b524ee93p-196},
    {0x1.674f8e46c208cp-152,-0x1.49da84e9afa9cp-209},
    {0x1.cbeaf38dc529fp-163,-0x1.537f1f818cbfp-217},
    {0x1.0afb53e9cec0bp-173,-0x1.4dc86a3d029b9p-228},
    {0x1.1a6d4e307528fp-184,-0x1.7330e172c8416p-238},
    {0x1.1159d2b18fe1fp-195,-0x1.844c5882736c4p-249}}};
};

// (log(x) J0(x) - 0 / x - pi Y0(x) / 2) / x^0, in x^2, up to 16
struct Y0RestSeries {
  static constexpr int kFloatTerms = 13, kTerms = 18, kDoubleWords = 8;
  static constexpr Terms<18> kTable = {{
    {0x1.dadb014541eb2p-4,0x1.be095d05c0a81p-62}, {-0x1.1dadb014541ebp-2,-0x1.037c12ba0b815p-57},
    {0x1.9dadb014541ebp-6,0x1.037c12ba0b815p-61}, {-0x1.bb90e85debf56p-11,0x1.07eec845045e4p-65},
    {0x1.f4747696cf839p-17,0x1.30f4c5f3df3p-71}, {-0x1.5d6b13b0d88cap-23,-0x1.52fcaeee73fd1p-77},
    {0x1.4c2b6e8177e1ap-30,-0x1.3127e7a5114bp-84}, {-0x1.ca0246d234e72p-38,-0x1.09e5ad5685b51p-92},
    {0x1.df24eb119a2f9p-46,-0x1.183e5b5dac36dp-101},
    {-0x1.896d55d330a18p-54,0x1.ad95e64dfe5fcp-108}, {0x1.0457eed1338a8p-62,0x1.d22e44e01e3e3p-116},
    {-0x1.1ba0912032c51p-71,-0x1.845ae65467b01p-126},
    {0x1.02d01b9c64afp-80,-0x1.6f8440db8a939p-134}, {-0x1.916a89d6900bep-90,0x1.fad9cbc83a454p-144},
    {0x1.0bd490cbbc8bap-99,0x1.801cb93d6484cp-154},
    {-0x1.36c3a2fba901ap-109,0x1.e47a76c8fc90dp-163},
    {0x1.3c6b8265bd449p-119,-0x1.19ab86ceb005cp-173},
    {-0x1.1d01131755ce5p-129,-0x1.1a04eadcde1a6p-186}}};
};

// (log(x) I0(x) + 0 / x + K0(x)) / x^0, in x^2, up to 1
struct K0RestSeries {
  static constexpr int kFloatTerms = 7, kTerms = 10, kDoubleWords = 3;
  static constexpr Terms<10> kTable = {{
    {0x1.dadb014541eb2p-4,0x1.be095d05c0a81p-62}, {0x1.1dadb014541ebp-2,0x1.037c12ba0b815p-57},
    {0x1.9dadb014541ebp-6,0x1.037c12ba0b815p-61}, {0x1.bb90e85debf56p-11,-0x1.07eec845045e4p-65},
    {0x1.f4747696cf839p-17,0x1.30f4c5f3df3p-71}, {0x1.5d6b13b0d88cap-23,0x1.52fcaeee73fd1p-77},
    {0x1.4c2b6e8177e1ap-30,-0x1.3127e7a5114bp-84}, {0x1.ca0246d234e72p-38,0x1.09e5ad5685b51p-92},
    {0x1.df24eb119a2f9p-46,-0x1.183e5b5dac36dp-101},
    {0x1.896d55d330a18p-54,-0x1.ad95e64dfe5fcp-108}}};
};

// J1(x) / x^1, in x^2, up to 16
struct J1Series {
  static constexpr int kFloatTerms = 11, kTerms = 16, kDoubleWords = 6;
  static constexpr Terms<16> kTable = {{
    {0x1p-1,0x0p+0}, {-0x1p-4,0x0p+0}, {0x1.5555555555555p-9,0x1.5555555555555p-63},
    {-0x1.c71c71c71c71cp-15,-0x1.c71c71c71c71cp-69}, {0x1.6c16c16c16c17p-21,-0x1.f49f49f49f49fp-76},
    {-0x1.845c8a0ce5129p-28,-0x1.5b66c77d88e9ap-82}, {0x1.27e4fb7789f5cp-35,0x1.cbbc05b4fa99ap-89},
    {-0x1.522a43f65486ap-43,0x1.604db055bd075p-97}, {0x1.2c9758daf5cdp-51,-0x1.39289cbdfd5bdp-105},
    {-0x1.ab81ea75fcdf4p-60,-0x1.7f8c7b0b68397p-115},
    {0x1.f17697cf1cf13p-69,-0x1.4fa7011c9dfe6p-124},
    {-0x1.e2637bef9ff1ap-78,-0x1.770f7b4107cebp-136},
    {0x1.8bce58901a35ep-87,-0x1.c561aae8f9091p-141},
    {-0x1.165e7c2d153f3p-96,-0x1.df93367675c11p-154},
    {0x1.53585cdcbfb1p-106,-0x1.ddff05583da3p-162},
    {-0x1.69f7da8510bcdp-116,0x1.4c44016cdd3c9p-170}}};
};

// I1(x) / x^1, in x^2, up to 64
struct I1Series {
  static constexpr int kFloatTerms = 17, kTerms = 23, kDoubleWords = 10;
  static constexpr Terms<23> kTable = {{
    {0x1p-1,0x0p+0}, {0x1p-4,0x0p+0}, {0x1.5555555555555p-9,0x1.5555555555555p-63},
    {0x1.c71c71c71c71cp-15,0x1.c71c71c71c71cp-69}, {0x1.6c16c16c16c17p-21,-0x1.f49f49f49f49fp-76},
    {0x1.845c8a0ce5129p-28,0x1.5b66c77d88e9ap-82}, {0x1.27e4fb7789f5cp-35,0x1.cbbc05b4fa99ap-89},
    {0x1.522a43f65486ap-43,-0x1.604db055bd075p-97}, {0x1.2c9758daf5cdp-51,-0x1.39289cbdfd5bdp-105},
    {0x1.ab81ea75fcdf4p-60,0x1.7f8c7b0b68397p-115}, {0x1.f17697cf1cf13p-69,-0x1.4fa7011c9dfe6p-124},
    {0x1.e2637bef9ff1ap-78,0x1.770f7b4107cebp-136}, {0x1.8bce58901a35ep-87,-0x1.c561aae8f9091p-141},
    {0x1.165e7c2d153f3p-96,0x1.df93367675c11p-154}, {0x1.53585cdcbfb1p-106,-0x1.ddff05583da3p-162},
    {0x1.69f7da8510bcdp-116,-0x1.4c44016cdd3c9p-170},
    {0x1.54ad09e6a6575p-126,0x1.5dde1cc6b74e9p-180},
    {0x1.1d028acb00491p-136,0x1.24b635e4c632ep-194},
    {0x1.aaae78f4066a6p-147,0x1.9e13208a9fd9ap-202},
    {0x1.1f72d8389b3a3p-157,0x1.57a1189e10114p-212},
    {0x1.5e69de22df5cep-168,0x1.c9e8f48fec93dp-223},
    {0x1.84564b82a1184p-179,0x1.03399404594c4p-234},
    {0x1.88f11edf3ed4cp-190,0x1.1d240c47a145ep-248}}};
};

// (log(x) J1(x) - 1 / x - pi Y1(x) / 2) / x^1, in x^2, up to 16
struct Y1RestSeries {
  static constexpr int kFloatTerms = 11, kTerms = 16, kDoubleWords = 6;
  static constexpr Terms<16> kTable = {{
    {0x1.3b5b6028a83d6p-2,0x1.037c12ba0b815p-56}, {-0x1.5dadb014541ebp-4,-0x1.037c12ba0b815p-59},
    {0x1.303ae729ff30fp-8,-0x1.e264dd50350ddp-62}, {-0x1.d802af7a5dbc8p-14,0x1.eb7d012892972p-68},
    {0x1.a291822473f2fp-20,-0x1.88cf6afd16ea8p-78}, {-0x1.e212a001aa46fp-27,-0x1.fd1fdc38805b2p-81},
    {0x1.8630abd83ba61p-34,-0x1.4c549ad19d196p-88}, {-0x1.d49398f1e78b6p-42,0x1.c11cc02c28333p-96},
    {0x1.b24176f948c55p-50,-0x1.ee0f0496b5608p-105},
    {-0x1.4015e46406dd9p-58,-0x1.de1d6ee6b49bfp-114},
    {0x1.80559d1876ef2p-67,0x1.52b82b72eb179p-121}, {-0x1.7f31cacac2b15p-76,0x1.e784e3dddab4p-130},
    {0x1.4258454bb73f4p-85,0x1.338c4472cd7bfp-140},
    {-0x1.cfbb72084e258p-95,-0x1.61d9412abaadfp-149}, {0x1.20837916e45p-104,0x1.5465b8a66cf2bp-158},
    {-0x1.399792b0b3231p-114,-0x1.01da026853697p-169}}};
};

// (log(x) I1(x) + 1 / x - K1(x)) / x^1, in x^2, up to 1
struct K1RestSeries {
  static constexpr int kFloatTerms = 6, kTerms = 10, kDoubleWords = 3;
  static constexpr Terms<10> kTable = {{
    {0x1.3b5b6028a83d6p-2,0x1.037c12ba0b815p-56}, {0x1.5dadb014541ebp-4,0x1.037c12ba0b815p-59},
    {0x1.303ae729ff30fp-8,-0x1.e264dd50350ddp-62}, {0x1.d802af7a5dbc8p-14,-0x1.eb7d012892972p-68},
    {0x1.a291822473f2fp-20,-0x1.88cf6afd16ea8p-78}, {0x1.e212a001aa46fp-27,0x1.fd1fdc38805b2p-81},
    {0x1.8630abd83ba61p-34,-0x1.4c549ad19d196p-88}, {0x1.d49398f1e78b6p-42,-0x1.c11cc02c28333p-96},
    {0x1.b24176f948c55p-50,-0x1.ee0f0496b5608p-105},
    {0x1.4015e46406dd9p-58,0x1.de1d6ee6b49bfp-114}}};
};

// Chebyshev: erfcx(x) (x + 4)^1, in (x - 4) / (x + 4)
struct ErfcxFit {
  static constexpr int kFloatTerms = 13, kTerms = 25, kDoubleWords = 4;
  static constexpr Terms<25> kTable = {{
    {0x1.a1d12aa2b99e3p+0,0x1.f7202abe67e2cp-54}, {-0x1.81640da73db47p+0,0x1.ffbd6f385fd9bp-55},
    {0x1.2e3e9be35bb8p-1,-0x1.09a8342140166p-55}, {-0x1.961696aa87e14p-3,0x1.2ed0da680ff51p-62},
    {0x1.d231a0d655c7p-5,-0x1.52385dae0fbb1p-59}, {-0x1.c35875e50d6e9p-7,-0x1.2fe86e8c10431p-64},
    {0x1.65b29b3cf475cp-9,0x1.34716c02831cfp-63}, {-0x1.b1b5c1f5a252cp-12,0x1.f3069131c82ebp-66},
    {0x1.466f92ca87aabp-15,0x1.f2f8af255f4acp-71}, {0x1.0174a6a133f01p-21,-0x1.2c0538c63ad0dp-76},
    {-0x1.d3079e0a0819ep-21,-0x1.b9c1cc46d75d5p-75}, {0x1.04344d3c6c2bcp-23,-0x1.dc174b60f0d5ep-77},
    {0x1.0494fd49213acp-28,-0x1.916cc40aae31fp-83}, {-0x1.daa077c106015p-29,0x1.0be6593b9e211p-87},
    {0x1.2e3d9a50f6625p-32,-0x1.ad26da5dcdf5bp-89}, {0x1.2bae5cbd0194bp-34,-0x1.15ea3348d5ef7p-88},
    {-0x1.dd6663527f654p-37,0x1.77536347c8d25p-94}, {-0x1.26838df279a75p-40,-0x1.0afa075694abap-95},
    {0x1.11174a8a377d5p-41,0x1.f92b40b333af6p-102}, {0x1.30c2460a986e5p-47,0x1.aea34f6dee9c9p-102},
    {-0x1.28af88d28c6b1p-46,-0x1.bf956899b9527p-106},
    {0x1.23dc4089147d6p-52,0x1.a27616a2d8678p-107}, {0x1.4be1ee5d97426p-51,0x1.c40d1b2d12fecp-105},
    {-0x1.50943359c9b4cp-56,-0x1.0a05d19eacdcdp-110},
    {-0x1.89f4a39b7844ep-56,0x1.35cba9e9279c2p-111}}};
};

// Chebyshev: dawsn(x) (2x^2 + 1) / x, in (x^2 - 24) / (x^2 + 24)
struct DawsonFit {
  static constexpr int kFloatTerms = 23, kTerms = 45, kDoubleWords = 6;
  static constexpr Terms<45> kTable = {{
    {0x1.240d2fe4e3e42p+0,-0x1.a48ec1c402058p-54}, {-0x1.a8af8c9024b14p-3,-0x1.ba22acdeba1edp-58},
    {0x1.3171133771941p-4,-0x1.b5cf0c89983d6p-61}, {0x1.5e9f4680843aep-6,-0x1.6bc0257157f1cp-60},
    {-0x1.358af9b4d1b8bp-4,0x1.d1923b71c45d1p-58}, {0x1.7cb3b47769bc7p-4,-0x1.a600a7290db1fp-58},
    {-0x1.5bdaa12d7153cp-4,0x1.b665302fe440ap-58}, {0x1.07fefd1de4fa1p-4,-0x1.007587c23c857p-60},
    {-0x1.5800978eb5e2fp-5,0x1.4537c9947018cp-59}, {0x1.83a1309e9d8a6p-6,-0x1.71715a9d143fcp-61},
    {-0x1.76b676bd4d6f4p-7,0x1.2bc026d5c2958p-61}, {0x1.2f134f174e593p-8,-0x1.89e7edadd4498p-62},
    {-0x1.82e86961e8d43p-10,-0x1.01de50fe32ae7p-64}, {0x1.485a813738e67p-12,-0x1.7b78046771542p-67},
    {-0x1.953a9fa42068cp-18,-0x1.e6a17bb2d3025p-72},
    {-0x1.c8bac53bbe6a5p-16,-0x1.128c3191665cfp-72}, {0x1.6fe27af6a4859p-17,0x1.d77e2a1411dc8p-72},
    {-0x1.1306210a7a4ep-20,-0x1.7ca03cf7c2b84p-75}, {-0x1.cc99f0dde768ap-21,0x1.c90623d50bed5p-77},
    {0x1.9055654d43159p-22,0x1.7701357257edp-77}, {-0x1.27ca55c68c491p-29,0x1.f470f30289ae6p-83},
    {-0x1.7f99a8c19c17bp-25,-0x1.061469a7aac5ap-81}, {0x1.6a171ea82dc58p-27,0x1.7fbf76d0bcb17p-81},
    {0x1.e9cdadc44892fp-29,0x1.5599c4a1071acp-83}, {-0x1.1c877df60bbep-29,0x1.0b1aec9e4e26ap-83},
    {-0x1.2df34c4deb61ep-33,0x1.8474b22705f59p-90}, {0x1.554969c1850a1p-32,0x1.e3d24f4fe2ca1p-86},
    {-0x1.72b0a9f09480bp-36,-0x1.8fd5eb12b3f16p-93},
    {-0x1.7bee116dfe624p-35,-0x1.38a0f1b64c7b8p-90}, {0x1.023d1e79e1fd6p-37,0x1.c62d3d102a609p-91},
    {0x1.a8e5974eb5e7ep-38,0x1.26781d81f7757p-92}, {-0x1.b08576367e7c4p-40,-0x1.04d279562218cp-94},
    {-0x1.f4a110cefb219p-41,-0x1.91c059c4d9fb5p-95},
    {0x1.3b1f0c2d889cfp-42,-0x1.c6c35da311cb7p-103}, {0x1.3fb925f490d0ep-43,0x1.756978e318647p-97},
    {-0x1.af0a665e6f1f2p-45,0x1.7b673c4296da1p-99},
    {-0x1.be1944bfc2453p-46,-0x1.7d3ed23b76806p-100},
    {0x1.184424e89f2a1p-47,0x1.e24e797f9278bp-101}, {0x1.4f8895cddd18ap-48,-0x1.400a30a5706e4p-102},
    {-0x1.51d2e09bef4dfp-50,0x1.9e881b37ff104p-105},
    {-0x1.0901bcd322c07p-50,0x1.bd0c493c2e0c6p-105},
    {0x1.58f93e8ab9958p-53,-0x1.1e86b3a18f97bp-108}, {0x1.aa3b9023f465p-53,0x1.50bd62166ddc1p-109},
    {-0x1.878c69c1957f8p-57,0x1.6401864b568c8p-113},
    {-0x1.5232d8364a43ap-55,0x1.cb62e839010e9p-109}}};
};

// Chebyshev: Re H0(x) sqrt(x) exp(-ix), in 8 / x - 1
struct Hankel0ReFit {
  static constexpr int kFloatTerms = 7, kTerms = 20, kDoubleWords = 1;
  static constexpr Terms<20> kTable = {{
    {0x1.1bfed09de3ed8p-1,-0x1.04daf4a01e21p-56}, {-0x1.3df24e1e0416p-7,-0x1.4934551bc128fp-63},
    {-0x1.602e99aa6e885p-13,0x1.fbd354f2e8977p-69}, {0x1.8b117cef1b228p-16,0x1.9a6f0c714dad7p-72},
    {-0x1.1823ea3318f56p-21,-0x1.05ad74ee30f7dp-79}, {-0x1.3e674a58c8dp-23,0x1.9d8d1c7984653p-77},
    {0x1.82217c68d219p-26,-0x1.a48c045f860b5p-80}, {-0x1.6d55c6e0ec4b3p-31,0x1.f52cf0b3daa5fp-86},
    {-0x1.8184d07a7e433p-32,0x1.e172ac83a379dp-89}, {0x1.67767ee396811p-34,-0x1.404859ee0658fp-89},
    {-0x1.ec648109787ep-38,-0x1.60e36b9ceb0dap-92}, {-0x1.31f0719fce7e7p-40,-0x1.7cba4a84ac295p-94},
    {0x1.2dac37b079a82p-41,-0x1.8568393e227fep-95}, {-0x1.c7c1d2077aa14p-44,0x1.183aacecd07c7p-98},
    {0x1.76c1ae7b6cd05p-48,0x1.c471bf6384c2ap-102}, {0x1.e6bfdd84e85dp-49,0x1.02853920def92p-105},
    {-0x1.8dbce8c45c66cp-50,0x1.c6c1ba62a2915p-109}, {0x1.447dd7a9cff9p-52,-0x1.4b26167337b9ep-108},
    {-0x1.424729bbdd67fp-56,0x1.3daf77320bbfdp-110},
    {-0x1.a862d2b69044bp-57,-0x1.3fda91f6aa5d2p-111}}};
};

// Chebyshev: Im H0(x) sqrt(x) exp(-ix), in 8 / x - 1
struct Hankel0ImFit {
  static constexpr int kFloatTerms = 7, kTerms = 20, kDoubleWords = 1;
  static constexpr Terms<20> kTable = {{
    {-0x1.24d6e859ad95cp-1,0x1.b4fe3b3abf251p-57}, {-0x1.e4e367002a6a3p-8,-0x1.ce973e14b2329p-63},
    {0x1.82501ea870f97p-12,-0x1.f4fe854a157e6p-66}, {0x1.6be59b84a1ef2p-19,0x1.fd8146ba86a27p-73},
    {-0x1.f40d93650e6dbp-20,0x1.9f4f93f4282f2p-74}, {0x1.1932d9a21a84ep-23,0x1.e2104f3ab4b13p-79},
    {0x1.14d0a6184fc08p-27,-0x1.40d29a48d6501p-83}, {-0x1.b9165c8769addp-29,0x1.820853ae3f11ap-85},
    {0x1.865109ea75e4fp-32,0x1.6abf13f3d0177p-86}, {0x1.c9476e2d0e76cp-37,-0x1.62df4f36f4205p-92},
    {-0x1.c9393a4237581p-37,0x1.11dc0d7655624p-91}, {0x1.6b6d3151e1ff4p-39,-0x1.1abb5bd4de981p-96},
    {-0x1.7ac04ca2c8c0ap-43,-0x1.e448d121bfca5p-101},
    {-0x1.12a591b8284cbp-44,0x1.f90acdcd66a9cp-98}, {0x1.c9f41f2c776e8p-46,0x1.16ad5753adaf3p-100},
    {-0x1.5ea99220ee455p-48,-0x1.ec59a6c667f31p-103},
    {0x1.14cbf0c7c069cp-52,-0x1.deabaa56e012dp-107},
    {0x1.bff20eacb08c6p-53,-0x1.b5861a05b906fp-107},
    {-0x1.844f965c77112p-54,-0x1.1177e63a151bep-108},
    {0x1.5eae652162cep-56,-0x1.8573ab6c0bc5cp-111}}};
};

// Chebyshev: erfcx'(x) (x + 4)^2, in (x - 4) / (x + 4)
struct ErfcxSlopeFit {
  static constexpr int kFloatTerms = 14, kTerms = 27, kDoubleWords = 5;
  static constexpr Terms<27> kTable = {{
    {-0x1.4ea99122a9711p+2,0x1.bccfb0946450fp-52}, {0x1.cc6a8cf3f612fp+2,0x1.8ad08978036ccp-52},
    {-0x1.cbe16547d7838p+1,-0x1.5fa75e521b3p-55}, {0x1.6cdf3b10037acp+0,-0x1.bf5260f042268p-54},
    {-0x1.d87d229a9dfdcp-2,-0x1.9478ad06be4b7p-56}, {0x1.f2cc3d601ace6p-4,-0x1.ce3ba26a820b3p-60},
    {-0x1.a197f2cb2a243p-6,0x1.00f9af609a166p-60}, {0x1.ff950636682afp-9,0x1.febafb9ddf4bp-64},
    {-0x1.51588194f80c8p-12,-0x1.4bf4236b2393p-67}, {-0x1.9df30f45bc3c5p-16,-0x1.8b3e9fe7d7927p-70},
    {0x1.9448ed8113741p-17,0x1.ef077a9721867p-73}, {-0x1.545c2645e7db7p-20,-0x1.67045fc39f2dfp-75},
    {-0x1.35ff3594afc4ep-23,0x1.4152af3f866cfp-80}, {0x1.cc9260eb24931p-25,-0x1.37c8b0a129114p-81},
    {-0x1.d276cec0c97dap-30,0x1.d8d50156c1234p-87}, {-0x1.94b7a2c97110fp-30,-0x1.ca3aad5d35959p-85},
    {0x1.88ba334624735p-33,0x1.0438155def5a8p-87}, {0x1.36c8920ccecd5p-35,0x1.c9f9b7e8f576dp-90},
    {-0x1.2251899ece87bp-37,-0x1.1b455d3836f5cp-94},
    {-0x1.c9eb4aa23af2ep-41,-0x1.bf15cff5b1946p-98}, {0x1.750cb703cfe1bp-42,-0x1.5f1b9a85c85c2p-96},
    {0x1.60cf9d335d14ep-46,-0x1.ba06ddc7979f3p-100},
    {-0x1.d6ae1dea21b8cp-47,0x1.ac32bb92ee493p-104},
    {-0x1.4dd06f1436179p-51,-0x1.ac76e84fa84cdp-105},
    {0x1.2f17bfffceedbp-51,-0x1.5caf89698bd18p-105},
    {0x1.c92fe27c3e66bp-56,-0x1.c6606bb7cda3bp-112},
    {-0x1.9109f2a2557aap-56,0x1.b9cfa05d7d304p-111}}};
};

// Chebyshev: dawsn'(x) (2x^2 + 1), in (x^2 - 24) / (x^2 + 24)
struct DawsonSlopeFit {
  static constexpr int kFloatTerms = 26, kTerms = 51, kDoubleWords = 9;
  static constexpr Terms<51> kTable = {{
    {-0x1.d8dc6742ad42fp-1,-0x1.8cede0f178498p-58}, {-0x1.201ef3384f83fp-2,-0x1.58e6c3b1f787p-58},
    {0x1.e75e19825dde1p-2,0x1.3fea20ece0d68p-56}, {-0x1.1191334919662p-1,0x1.6f8084c96b1f4p-57},
    {0x1.d8e1f27bd4336p-2,-0x1.14c64644b561p-56}, {-0x1.3bd6d44f4c976p-2,0x1.7240faf73877ap-57},
    {0x1.1f0c1af8af667p-3,-0x1.52debe12e6e29p-57}, {-0x1.277b3f5e69bdep-7,0x1.0536eee2424a2p-62},
    {-0x1.01648879686f7p-4,0x1.6b938eb1b7fbdp-58}, {0x1.4d67a941332c1p-4,-0x1.ece1027eff496p-58},
    {-0x1.150493f64a213p-4,-0x1.12ea041f97b8bp-58}, {0x1.6193a54fc9c54p-5,0x1.1b5dc719f0fe9p-59},
    {-0x1.65a40e9d54f46p-6,0x1.bf932b53c3e59p-61}, {0x1.16936bb6c8dcap-7,-0x1.0f14dd44183fp-61},
    {-0x1.25cd7eed9d99dp-9,-0x1.363a6d49fda9dp-63}, {0x1.4f552afc944f2p-13,-0x1.784de91177d3cp-67},
    {0x1.82908773d2334p-13,0x1.24b1735a9625cp-67}, {-0x1.8cd04c2ef2448p-14,-0x1.360a0f8b68b26p-68},
    {0x1.ba5274fb1fad2p-17,-0x1.0ce10f6d08356p-71}, {0x1.ebcdefded7adep-18,0x1.ceef88de81aa9p-72},
    {-0x1.0d930d9f113a6p-18,-0x1.842ea74086b5dp-73}, {0x1.8aa12f9cc0379p-23,0x1.c8e0311c3e99p-77},
    {0x1.0c6a772629673p-21,0x1.4d86ee0e0a892p-78}, {-0x1.369c653a7d0bp-23,-0x1.1dccc75005c82p-78},
    {-0x1.5d39939cc951p-25,-0x1.f25c05f23ecd1p-79}, {0x1.f339c9d4b1593p-26,0x1.1b58c40b129p-82},
    {0x1.33a5d35621eb5p-30,0x1.13a973db9c1f1p-86}, {-0x1.3dc9d570931d8p-28,0x1.760490d24a5b3p-84},
    {0x1.de3974a69535ap-32,0x1.f89ab10140db8p-88}, {0x1.7a988f89c2911p-31,-0x1.0e1b78ce8be6dp-85},
    {-0x1.2c102455a5b1cp-33,-0x1.88acba5b64575p-89},
    {-0x1.c698e399faccdp-34,-0x1.3e3abdeb4ebb8p-90}, {0x1.02355f8837352p-35,-0x1.50a03b44ed43fp-94},
    {0x1.201cc09a81a3fp-36,-0x1.b23be7dab7c3dp-90}, {-0x1.8a3b5a47826c4p-38,-0x1.1ad87b613de12p-93},
    {-0x1.8c0a0dec5194ap-39,-0x1.b8393b97bdf5cp-94}, {0x1.1b69ee7d0932ap-40,0x1.d9fdec00bddf7p-94},
    {0x1.28980bf94e4fdp-41,-0x1.86c37f30fb5e7p-96}, {-0x1.8240f273de14ap-43,-0x1.b2bae8a57522ap-99},
    {-0x1.dc55f1c7f4bb3p-44,-0x1.7501647dde244p-101},
    {0x1.e3c890e4a3dep-46,-0x1.98db1b71f6c6fp-100}, {0x1.8ec3519681d47p-46,0x1.f0047c6a7eaaap-101},
    {-0x1.f5aef9dc0d02cp-49,-0x1.3b75e39e0841p-103},
    {-0x1.5148dbe446c94p-48,-0x1.ed7dd0759adbbp-102},
    {0x1.ec370e57f4a28p-53,-0x1.0240796ff8222p-109},
    {0x1.173d8a91402a9p-50,-0x1.cd56a77f61a0cp-104},
    {0x1.670d144f2d30cp-54,-0x1.1a700bd2e3ea8p-109},
    {-0x1.b44b4f6903142p-53,-0x1.800beeb060e17p-109},
    {-0x1.95f2926448423p-55,-0x1.b5cd729aa4e5bp-113},
    {0x1.2fae8b6555825p-55,0x1.766a53f6c6d1cp-109},
    {0x1.1260166280604p-56,-0x1.4d2a8459c8977p-110}}};
};

// Chebyshev: Re H1(x) sqrt(x) exp(-ix), in 8 / x - 1
struct Hankel1ReFit {
  static constexpr int kFloatTerms = 7, kTerms = 20, kDoubleWords = 1;
  static constexpr Terms<20> kTable = {{
    {-0x1.1435f6d5feb31p-1,0x1.b4f86c78f221dp-56}, {0x1.8b27138e966dp-6,-0x1.f404510eca6c4p-62},
    {-0x1.3d68318f1906ap-11,0x1.3fbe3eac5c66p-65}, {-0x1.79f16dd0773dbp-18,0x1.f349ea7690a04p-72},
    {0x1.4b5ef34436d19p-19,0x1.a7717cb6e6f62p-73}, {-0x1.4af49a3159c66p-23,-0x1.ac20a226228c9p-80},
    {-0x1.7741b1bfa0b2p-27,-0x1.54c9c6162dc92p-81}, {0x1.05b3956ddc0b5p-28,-0x1.88d74e592f583p-82},
    {-0x1.b0d581cba801cp-32,0x1.05bcab25de613p-87}, {-0x1.44e286e0c68e9p-36,0x1.914d7469e7f31p-90},
    {0x1.06fa18bf88903p-36,-0x1.27575b8e12cb7p-90}, {-0x1.8fe61d3474768p-39,-0x1.b8ca2f3122397p-93},
    {0x1.757417c02932cp-43,-0x1.471283f205d33p-97}, {0x1.3f70841552e38p-44,-0x1.875bc400a16dap-99},
    {-0x1.f910530bb924ep-46,-0x1.08ff446d128a5p-100},
    {0x1.75fbb13e2923dp-48,0x1.34e91286e74c2p-102}, {-0x1.efc74a3edc924p-53,0x1.fbed60eca5766p-111},
    {-0x1.f930a0bf3f4ddp-53,-0x1.a655881c317e4p-107},
    {0x1.a5019820b622dp-54,0x1.74f9db35ca4dfp-108},
    {-0x1.7269756427b73p-56,-0x1.fe378fb4b50b2p-110}}};
};

// Chebyshev: Im H1(x) sqrt(x) exp(-ix), in 8 / x - 1
struct Hankel1ImFit {
  static constexpr int kFloatTerms = 7, kTerms = 20, kDoubleWords = 1;
  static constexpr Terms<20> kTable = {{
    {-0x1.2f0832299b2ddp-1,-0x1.3eec25eed254ep-58}, {-0x1.cb1b2dfef0b54p-6,0x1.c15de5f6105bbp-60},
    {-0x1.4dab239a99bfcp-12,0x1.6a6be97ec1c82p-67}, {0x1.16de268081984p-15,0x1.6b3a28f09c4dbp-69},
    {-0x1.2c5fcd338c514p-21,-0x1.0b4f2fcecc946p-76},
    {-0x1.9cbeeb26d6a14p-23,-0x1.ec0b3df4a4f48p-77}, {0x1.c95b25ea7d4dap-26,-0x1.e06d81e10d75fp-84},
    {-0x1.548d234cfdff7p-31,0x1.3dd5be9428bb3p-85}, {-0x1.d00786924fb1cp-32,-0x1.23f65df19e29bp-86},
    {0x1.973aa99fe6dcdp-34,0x1.7fb4022fd1fd9p-92}, {-0x1.02374ffbf6ecp-37,0x1.59420b8276081p-93},
    {-0x1.732af6c409a29p-40,0x1.d0728f3a93422p-94}, {0x1.522c33ee9dc3p-41,0x1.74c6519945b09p-95},
    {-0x1.ebf7f9a4a43e8p-44,0x1.bf9ef1f10303ap-98}, {0x1.5979f792f8ac3p-48,0x1.d205a66b536b1p-104},
    {0x1.155a60a11aed1p-48,0x1.e325180120efap-104}, {-0x1.b212501418297p-50,0x1.5f4c2d351c44cp-105},
    {0x1.57c3300a0da99p-52,0x1.52adf016571bfp-108},
    {-0x1.2b37839ed3169p-56,-0x1.85802ee22805bp-110},
    {-0x1.dd118d507d95ap-57,0x1.07f53d6b0ff9fp-112}}};
};

// Chebyshev: I0(x) sqrt(x) exp(-x), in 16 / x - 1
struct I0Fit {
  static constexpr int kFloatTerms = 7, kTerms = 25, kDoubleWords = 1;
  static constexpr Terms<25> kTable = {{
    {0x1.9be62aca809cbp-2,0x1.a40407745a39ap-56}, {0x1.b998ca2e59049p-9,-0x1.d042bfd31c11fp-63},
    {0x1.20fa378999e52p-14,-0x1.a0c8f4916db1p-68}, {0x1.8412bc101c586p-19,-0x1.9458b02f7d906p-73},
    {0x1.b8007d9cd616ep-23,-0x1.7cffdf727ec1ep-77}, {0x1.8569280d6d56dp-26,0x1.07409b35db2fep-82},
    {0x1.d2c64a9225b87p-29,-0x1.90472eab46a39p-83}, {0x1.0f9ccc0f46f75p-31,-0x1.ceb25985609dap-85},
    {0x1.a24feabe8004fp-37,-0x1.af5391272ad6ep-91}, {-0x1.1511d08397425p-35,0x1.bff1f6f01a7ecp-89},
    {-0x1.d0fd7357e7bf2p-37,0x1.d37d7df5576dp-93}, {-0x1.f904303178d66p-40,0x1.625045adaa517p-95},
    {0x1.94347fa268cecp-41,0x1.bc09d4f1b600bp-96}, {0x1.b1c8c6b83c073p-42,0x1.cf4b696a5849ep-97},
    {0x1.156ff0d5fc545p-46,-0x1.a4d628756730fp-100},
    {-0x1.75d99cf68bb32p-45,0x1.ea5fac057162ap-100},
    {-0x1.583fe7e65629ap-47,-0x1.b9ae1964cc955p-102},
    {0x1.12a919094e6d7p-48,0x1.599f3a0de9082p-106}, {0x1.fee7da3eafb1fp-50,0x1.7a605653511d3p-104},
    {-0x1.8aee7d908de38p-52,-0x1.1ef59598d4699p-106},
    {-0x1.4600babd21fe4p-52,0x1.528bc75e5dfdep-106},
    {0x1.3f3dd076041cdp-55,-0x1.a24bf99bb2e07p-110}, {0x1.9be1812d98421p-55,0x1.9b10505462aaap-109},
    {-0x1.646da6611913p-58,-0x1.fb47dc4e6d6b5p-113},
    {-0x1.0adb754ca8b19p-57,-0x1.a54dce477f9b4p-113}}};
};

// Chebyshev: (I1(x) - I0(x)) x^1.5 exp(-x), in 16 / x - 1
struct IGapFit {
  static constexpr int kFloatTerms = 8, kTerms = 30, kDoubleWords = 1;
  static constexpr Terms<30> kTable = {{
    {-0x1.a319d9174c322p-3,-0x1.7aa803f658366p-58}, {-0x1.5e8560a74f19fp-8,-0x1.c80f51a93f681p-62},
    {-0x1.919d76ea57664p-13,0x1.f9e8bd02f85d6p-70}, {-0x1.93bf625b5ec6cp-17,0x1.6766f08bb06d2p-71},
    {-0x1.40f7b77592216p-20,0x1.86b053bf405afp-80}, {-0x1.70b05fe340235p-23,-0x1.1ca44d37bf8a7p-77},
    {-0x1.e6d84f8badce6p-26,0x1.634af72ca0fbap-81}, {-0x1.a35acc0ea5f26p-29,-0x1.0c84a41f8438ep-83},
    {0x1.98b227ba4f75ap-31,0x1.1528051703793p-85}, {0x1.3d0f4e21b41b1p-31,0x1.21d776ff5ddcp-85},
    {0x1.4e1c6cd217957p-33,-0x1.4b5ed8d5dea8dp-87}, {-0x1.8ee7da74ed32dp-38,-0x1.047ee9ffda93cp-92},
    {-0x1.3d721b626c7c8p-36,0x1.8dfee2cde1447p-90}, {-0x1.2b518adbff493p-38,-0x1.5823513e1a40cp-92},
    {0x1.4545100af0ad4p-40,0x1.8f9a0c4906a9bp-99}, {0x1.b573a2f769166p-41,0x1.0f7e0c3aa124p-100},
    {-0x1.02d4e826e3a71p-46,-0x1.ef39abd79a25fp-100},
    {-0x1.eb7aa68331bedp-44,0x1.32fcce180c019p-98}, {-0x1.9af26b9eff638p-47,0x1.d09c41563cecbp-101},
    {0x1.0f19ee3d32704p-46,0x1.d5b50e7a8db32p-101}, {0x1.9b8858ac36cbep-49,-0x1.2b6dacc449d9dp-103},
    {-0x1.4197b912a2fe6p-49,-0x1.8b96a371a2949p-105},
    {-0x1.2fecce96b1dap-51,-0x1.3c43c334da304p-105}, {0x1.a94211a4b5b52p-52,0x1.726ab9c9d7ecp-106},
    {0x1.89a291a30a771p-54,-0x1.4086043d74f8cp-109}, {-0x1.378427d18ec3p-54,0x1.b781dda311ee7p-109},
    {-0x1.b3c40a56842ecp-57,-0x1.50e76384c0b72p-112},
    {0x1.e7ec994fdde26p-57,0x1.5ce7cb4312eccp-118}, {0x1.3614263caa07bp-60,-0x1.5ba037b8b4188p-114},
    {-0x1.852ea03431fd2p-59,0x1.cfb30e2aa83c5p-113}}};
};

// Chebyshev: K0(x) sqrt(x) exp(x), in 2 / sqrt(x) - 1
struct K0Fit {
  static constexpr int kFloatTerms = 11, kTerms = 27, kDoubleWords = 1;
  static constexpr Terms<27> kTable = {{
    {0x1.3574f643bad89p+0,-0x1.f2f3456ca72e1p-54}, {-0x1.cd05e54ecb20bp-5,0x1.1efd8cf2734edp-59},
    {-0x1.4339002ead959p-7,0x1.34b0c117c6cb7p-62}, {0x1.eff3d7f16fa79p-10,0x1.e37c9773f4b2ap-65},
    {-0x1.353b38f0a3d03p-14,-0x1.1390b682e1ef8p-68}, {-0x1.4acdeea352d9ep-15,0x1.4c2e449cace72p-70},
    {0x1.648d3e4f56126p-17,-0x1.b7f682d855829p-71}, {-0x1.dbe685e8b1a96p-21,-0x1.f63b1ecefb1b7p-79},
    {-0x1.0bc1e23a11692p-22,0x1.f00932f7550f8p-77}, {0x1.da80a1f07d17dp-24,-0x1.eacd7fd9c80cfp-78},
    {-0x1.3b19ffe42dbd2p-26,-0x1.479d4c50685cap-85}, {-0x1.af1ea9d42d264p-31,0x1.87efa2c1835e9p-88},
    {0x1.7790505fcce8ap-30,0x1.cc73901c0ff86p-88}, {-0x1.b820e4fd00421p-32,0x1.9582c6963f7aep-86},
    {0x1.875d31c632ddbp-35,0x1.73fc29b2b7c5ep-92}, {0x1.bcc3048a9cd45p-37,0x1.62bdc79d4b38dp-91},
    {-0x1.1675f50a7762p-37,-0x1.185bf2f87de56p-92}, {0x1.1a4fa0fe18868p-39,0x1.1fa23aab63d32p-98},
    {-0x1.45e1472d91d2ep-43,-0x1.2fd1a7da838acp-98}, {-0x1.e4fc0ee2f5c5cp-44,0x1.89bc98e2c7e23p-98},
    {0x1.f719fed4d6caep-45,0x1.66717624b2e72p-99}, {-0x1.eda9c9b68cad9p-47,-0x1.4ea113011ec19p-103},
    {0x1.bfdd770fd61ep-51,-0x1.c51d0e2c1f243p-105}, {0x1.0a4f33cf3ed2cp-50,0x1.6767c9ce925ep-107},
    {-0x1.12f196e7496c2p-51,0x1.3176b41495df5p-105},
    {0x1.1c22fea4630e5p-53,-0x1.dfa74ae8b911cp-110},
    {-0x1.45f4657ddf018p-57,0x1.4831d93e654d5p-111}}};
};

// Chebyshev: (K1(x) - K0(x)) x^1.5 exp(x), in 2 / sqrt(x) - 1
struct KGapFit {
  static constexpr int kFloatTerms = 13, kTerms = 30, kDoubleWords = 1;
  static constexpr Terms<30> kTable = {{
    {0x1.23574bf98bb6ap-1,-0x1.99da241397793p-55}, {-0x1.21daa4a2f21efp-4,0x1.91921590fb4dbp-58},
    {-0x1.39210fc50da9ep-7,0x1.c36e48781b7fbp-61}, {0x1.b6d7d60b23062p-9,0x1.ed8f717838df9p-64},
    {-0x1.54e9d9d8279d7p-12,0x1.0fa1ac82256d9p-66}, {-0x1.03c56a63b2135p-14,0x1.25656005d065bp-70},
    {0x1.f40d6061fd37p-16,0x1.66ceb5be34939p-70}, {-0x1.3d30c06c2304dp-18,-0x1.51423263fd3cfp-72},
    {-0x1.4ab13fb166127p-22,0x1.05d49feda9c6ep-77}, {0x1.8fb698636b2edp-22,-0x1.ee5ce2dbe2729p-76},
    {-0x1.a32b88441147p-24,-0x1.17eb847fcdde3p-78}, {0x1.eef6a37f76086p-28,0x1.43e523c34b991p-82},
    {0x1.2de7345ade253p-28,0x1.f794be1ebde8ep-82}, {-0x1.1eadf0c3dd781p-29,-0x1.3d0023f1ce11dp-84},
    {0x1.d57b045b0cb99p-32,0x1.f48cbc1c96528p-91}, {0x1.523f2cbaaed1fp-38,0x1.9cd554e2ad3dap-92},
    {-0x1.4520f80a43f6bp-35,0x1.f4f54f2ab53d2p-89}, {0x1.f5c780b3b5d97p-37,0x1.a5878680d7185p-93},
    {-0x1.688ef84fcfdcbp-39,-0x1.3554d2d2a4148p-94}, {-0x1.eaa51dcec27ep-43,0x1.0cac96bc4cb58p-97},
    {0x1.71b4b7b3461e6p-42,0x1.08b021b73c659p-97}, {-0x1.10b0af760fab6p-43,0x1.100f768f1395p-97},
    {0x1.82abaeaa561dfp-46,-0x1.1eb948bf5ed6p-100}, {0x1.550d22114fd21p-49,-0x1.ac5c2ff443918p-104},
    {-0x1.d25782f13607bp-49,0x1.ae0ecaefc18ecp-103}, {0x1.67826b4c8a3eep-50,0x1.039c39a9f474fp-106},
    {-0x1.198652552fc4fp-52,0x1.8920adaaab413p-106},
    {-0x1.3cb94a33c971cp-56,0x1.8bed9f8475202p-110},
    {0x1.3fd8afa0cef56p-55,-0x1.a5de1f74f9f93p-109},
    {-0x1.13db8010a1398p-56,0x1.104d5663016c8p-111}}};
};

// z times Stirling's correction, in 1/z^2, for |z| >= 7
struct StirlingSeries {
  static constexpr int kFloatTerms = 5, kTerms = 14, kDoubleWords = 0;
  static constexpr Terms<14> kTable = {{
    {0x1.5555555555555p-4,0x1.5555555555555p-58}, {-0x1.6c16c16c16c17p-9,0x1.f49f49f49f49fp-64},
    {0x1.a01a01a01a01ap-11,0x1.a01a01a01a01ap-71}, {-0x1.3813813813814p-11,0x1.fb1fb1fb1fb2p-65},
    {0x1.b951e2b18ff23p-11,0x1.5c3a9ce01b952p-65}, {-0x1.f6ab0d9993c7dp-10,0x1.f82553c999b0ep-64},
    {0x1.a41a41a41a41ap-8,0x1.069069069069p-62}, {-0x1.e4286cb0f5398p-6,0x1.1efcdab896745p-61},
    {0x1.6fe96381e068p-3,-0x1.79e2405a71f88p-61}, {-0x1.6476701181f3ap+0,0x1.24246319da678p-56},
    {0x1.ace44322ce006p+3,-0x1.62c2b1bbcdd32p-51}, {-0x1.39b2525cccc1bp+7,0x1.52604768a30fcp-47},
    {0x1.12234e81b4e82p+11,-0x1.2c5f92c5f92c6p-43},
    {-0x1.1a198ae1c4ab8p+15,0x1.4c012227b696ep-41}}};
};

// z^2 (log z + 1/2z - digamma(1 + z)), in 1/z^2, for |z| >= 7
struct DigammaSeries {
  static constexpr int kFloatTerms = 6, kTerms = 16, kDoubleWords = 0;
  static constexpr Terms<16> kTable = {{
    {0x1.5555555555555p-4,0x1.5555555555555p-58}, {-0x1.1111111111111p-7,-0x1.1111111111111p-63},
    {0x1.041041041041p-8,0x1.041041041041p-62}, {-0x1.1111111111111p-8,-0x1.1111111111111p-64},
    {0x1.f07c1f07c1f08p-8,-0x1.f07c1f07c1f08p-63}, {-0x1.5995995995996p-6,0x1.9a99a99a99a9ap-60},
    {0x1.5555555555555p-4,0x1.5555555555555p-58}, {-0x1.c5e5e5e5e5e5ep-2,-0x1.7979797979798p-56},
    {0x1.86e7f9b9fe6e8p+1,-0x1.918064601918p-57}, {-0x1.a74ca514ca515p+4,0x1.ad759ad759ad7p-51},
    {0x1.1975cc0ed7304p+8,-0x1.28cfc4a33f129p-46}, {-0x1.c2f0566566566p+11,-0x1.5995995995996p-43},
    {0x1.ac572aaaaaaabp+15,-0x1.5555555555555p-39}, {-0x1.dc0b1a5cfbe16p+19,-0x1.73ef85973ef86p-35},
    {0x1.31fad7cbf3cp+24,-0x1.e8188007a062p-31}, {-0x1.c280563b8bcbdp+28,0x1.0d0d0d0d0d0d1p-26}}};
};

// 1 / (2n + 1)
struct OddReciprocals {
  static constexpr Terms<25> kTable = {{
    {0x1p+0,0x0p+0}, {0x1.5555555555555p-2,0x1.5555555555555p-56},
    {0x1.999999999999ap-3,-0x1.999999999999ap-57}, {0x1.2492492492492p-3,0x1.2492492492492p-57},
    {0x1.c71c71c71c71cp-4,0x1.c71c71c71c71cp-58}, {0x1.745d1745d1746p-4,-0x1.745d1745d1746p-59},
    {0x1.3b13b13b13b14p-4,-0x1.3b13b13b13b14p-58}, {0x1.1111111111111p-4,0x1.1111111111111p-60},
    {0x1.e1e1e1e1e1e1ep-5,0x1.e1e1e1e1e1e1ep-61}, {0x1.af286bca1af28p-5,0x1.af286bca1af28p-59},
    {0x1.8618618618618p-5,0x1.8618618618618p-59}, {0x1.642c8590b2164p-5,0x1.642c8590b2164p-60},
    {0x1.47ae147ae147bp-5,-0x1.eb851eb851eb8p-61}, {0x1.2f684bda12f68p-5,0x1.2f684bda12f68p-59},
    {0x1.1a7b9611a7b96p-5,0x1.1a7b9611a7b96p-61}, {0x1.0842108421084p-5,0x1.0842108421084p-60},
    {0x1.f07c1f07c1f08p-6,-0x1.f07c1f07c1f08p-61}, {0x1.d41d41d41d41dp-6,0x1.075075075075p-60},
    {0x1.bacf914c1badp-6,-0x1.bacf914c1badp-60}, {0x1.a41a41a41a41ap-6,0x1.069069069069p-60},
    {0x1.8f9c18f9c18fap-6,-0x1.f3831f3831f38p-61}, {0x1.7d05f417d05f4p-6,0x1.7d05f417d05f4p-62},
    {0x1.6c16c16c16c17p-6,-0x1.f49f49f49f49fp-61}, {0x1.5c9882b931057p-6,0x1.310572620ae4cp-61},
    {0x1.4e5e0a72f0539p-6,0x1.e0a72f0539783p-60}}};
};

// of the nodes at plus and minus m half steps
struct TrapezoidWeights {
  static constexpr Terms<32> kTable = {{
    {0x1.27643e37eddb6p-3,0x1.970641d3cb232p-57}, {0x1.189c8da80ec67p-2,-0x1.6575ec5d3e94cp-59},
    {0x1.e11ff4f8fbefep-3,-0x1.a1cd8521d77bp-57}, {0x1.743741fdfbaddp-3,0x1.99b19cdd4949dp-57},
    {0x1.03dd497687d17p-3,0x1.29a7db5fb7e88p-57}, {0x1.4772ebdf78e23p-4,-0x1.21758d5e374aep-58},
    {0x1.745a6e8818ebcp-5,-0x1.012f2dbaf9836p-61}, {0x1.7e1a9f8dcc385p-6,0x1.b2460f600723p-61},
    {0x1.61da5c845b98p-7,0x1.ca5659448d7aep-61}, {0x1.27b80437fe177p-8,-0x1.5ef7c50dec284p-62},
    {0x1.be0bd72ca28b7p-10,0x1.f1197643853d7p-65}, {0x1.2f932413cd5fep-11,0x1.64db25364a62ep-66},
    {0x1.74e741f0e29d8p-13,-0x1.0313655948409p-67}, {0x1.9d5f6596cbb03p-15,-0x1.f82e3b3394e8ep-69},
    {0x1.9d8675c82ce37p-17,-0x1.eac8af8c5004fp-71}, {0x1.75510372399dfp-19,-0x1.96d8523dc8d63p-75},
    {0x1.3022af2ac7036p-21,-0x1.668d44dac40d9p-76}, {0x1.bf33393cd59dfp-24,-0x1.0501a2c47f267p-84},
    {0x1.28b3e4dfd3248p-26,-0x1.80363580af8eep-84}, {0x1.634addea714eep-29,0x1.ee65f8a2fed4fp-83},
    {0x1.7ff112d3625e1p-32,-0x1.5ed62040c50d4p-86}, {0x1.766b9a2e315a4p-35,-0x1.e5b58f09b2fa2p-89},
    {0x1.498284a600216p-38,-0x1.46eab6996a42ep-92}, {0x1.05b16bdbd844bp-41,0x1.5f17acf2e7598p-95},
    {0x1.771ca4f9cffap-45,-0x1.6ae26e5105509p-101}, {0x1.e539ed2f34f59p-49,0x1.4b5283a9b1d1p-104},
    {0x1.1b366f671a446p-52,-0x1.67146f23d49c4p-106}, {0x1.2a598dbb855a7p-56,0x1.58258c267814ep-110},
    {0x1.1ba18c2d8a037p-60,0x1.ab51b9822c051p-114}, {0x1.e6a93a3e6b599p-65,-0x1.42db7a93b31fcp-119},
    {0x1.78c6e1877616p-69,-0x1.7ee6609258313p-126},
    {0x1.073e31a16fd53p-73,0x1.5c47292b2678cp-131}}};
};

// of m half steps
struct TrapezoidSquares {
  static constexpr Terms<32> kTable = {{
    {0x0p+0,0x0p+0}, {0x1.a48p-5,0x0p+0}, {0x1.a48p-3,0x0p+0}, {0x1.d91p-2,0x0p+0},
    {0x1.a48p-1,0x0p+0}, {0x1.4884p+0,0x0p+0}, {0x1.d91p+0,0x0p+0}, {0x1.41f2p+1,0x0p+0},
    {0x1.a48p+1,0x0p+0}, {0x1.0a19p+2,0x0p+0}, {0x1.4884p+2,0x0p+0}, {0x1.8d81p+2,0x0p+0},
    {0x1.d91p+2,0x0p+0}, {0x1.15988p+3,0x0p+0}, {0x1.41f2p+3,0x0p+0}, {0x1.71948p+3,0x0p+0},
    {0x1.a48p+3,0x0p+0}, {0x1.dab48p+3,0x0p+0}, {0x1.0a19p+4,0x0p+0}, {0x1.287c4p+4,0x0p+0},
    {0x1.4884p+4,0x0p+0}, {0x1.6a304p+4,0x0p+0}, {0x1.8d81p+4,0x0p+0}, {0x1.b2764p+4,0x0p+0},
    {0x1.d91p+4,0x0p+0}, {0x1.00a72p+5,0x0p+0}, {0x1.15988p+5,0x0p+0}, {0x1.2b5c2p+5,0x0p+0},
    {0x1.41f2p+5,0x0p+0}, {0x1.595a2p+5,0x0p+0}, {0x1.71948p+5,0x0p+0}, {0x1.8aa12p+5,0x0p+0}}};
};

// B(2n) / (2n)!, from n = 1
struct BernoulliRatios {
  static constexpr Terms<18> kTable = {{
    {0x1.5555555555555p-4,0x1.5555555555555p-58}, {-0x1.6c16c16c16c17p-10,0x1.f49f49f49f49fp-65},
    {0x1.1566abc011567p-15,-0x1.50ffbaa6551p-69}, {-0x1.bbd779334ef0bp-21,0x1.4e65f77088199p-75},
    {0x1.66a8f2bf70ebep-26,-0x1.75a7bb0599f07p-80}, {-0x1.22805d644267fp-31,0x1.16a73200360d2p-88},
    {0x1.d6db2c4e09162p-37,-0x1.1ed444b9ec588p-95}, {-0x1.7da4e1f79955cp-42,-0x1.2ff894d037a17p-96},
    {0x1.355871d652e9ep-47,-0x1.88d4ccd141422p-101},
    {-0x1.f57d968caacf1p-53,0x1.9c31f0af5255fp-108},
    {0x1.967e1f09c376fp-58,-0x1.3ea5a927db8abp-116},
    {-0x1.497d9033a2b5cp-63,-0x1.b843f32aad364p-117},
    {0x1.0b132d7c6ad06p-68,0x1.01d4526c8e75ep-122},
    {-0x1.b0f72d59f1c16p-74,-0x1.f30b7489fb679p-128},
    {0x1.5ef2da4cca26dp-79,0x1.6b993adfdd467p-133}, {-0x1.1c77df96de38bp-84,0x1.dac59dd0d33acp-143},
    {0x1.cd299de521b62p-90,-0x1.4075f86821e83p-144},
    {-0x1.75cde656574a7p-95,0x1.89cf9cb4d5178p-150}}};
};

// for n = 1 to 16, 8 terms of a polynomial in csc^2, times pi^(n + 1) / n!
struct CotangentDerivatives {
  static constexpr Terms<128> kTable = {{
    {0x1.3bd3cc9be45dep+3,0x1.692b71366cc04p-51}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x1.f019b59389d7cp+4,0x1.e019558e5380dp-52}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {-0x1.03c1f081b5ac4p+6,0x1.32b33f87fc145p-48}, {0x1.85a2e8c290826p+6,-0x1.cc0cdf4bfa1e7p-48},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {-0x1.9806b8153159ap+6,-0x1.1b67809571626p-48},
    {0x1.32050a0fe5034p+8,-0x1.2b725f8feaf63p-46}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x1.005ed5ead8ffbp+7,0x1.f4fef093c8b3bp-47}, {-0x1.e0b1d11856df8p+9,0x1.d4a1fceae7af1p-45},
    {0x1.e0b1d11856df8p+9,-0x1.d4a1fceae7af1p-45}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x1.0c787349665d5p+7,0x1.a64c153ddf642p-51},
    {-0x1.f761d8299feefp+10,-0x1.b17cea7d402dcp-44}, {0x1.7989621f37f34p+11,-0x1.bae250220fddbp-43},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {-0x1.e1f506891babbp+6,0x1.7362f495c096dp-51}, {0x1.da6d326ef73dp+11,0x1.126a973c966b9p-46},
    {-0x1.8b5aff5c78b2dp+13,-0x1.71eb1a6ba5009p-41}, {0x1.28843f855a862p+13,0x1.57053d0bbc067p-45},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {-0x1.7a873b18ec472p+6,0x1.faebc1e2caf98p-51}, {0x1.749d1e2c8896p+12,0x1.433ffb49300cap-43},
    {-0x1.d1c465b7aabb8p+14,-0x1.940ffa1b7c0fcp-41}, {0x1.d1c465b7aabb8p+14,0x1.940ffa1b7c0fcp-41},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x1.084337a542e97p+6,0x1.28234a0a75b46p-48}, {-0x1.073af46d9da69p+13,0x1.3504d93f94c15p-41},
    {0x1.1c855ec94e2aap+16,-0x1.73a901687d05bp-38}, {-0x1.30d80a20d3bffp+17,0x1.a68b2a9b3c616p-39},
    {0x1.6dd00c27647ffp+16,-0x1.4b902661c5507p-38}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x0p+0,0x0p+0}, {0x1.4c1506e8fdce6p+5,-0x1.b1db99d768fcbp-49},
    {-0x1.4ac8f1e214d09p+13,0x1.4829be3d9193bp-41}, {0x1.0c279aac73b28p+17,-0x1.f9168ba1e94edp-37},
    {-0x1.7f140188a5482p+18,0x1.acfba2e74d4cp-36}, {0x1.1f4f01267bf61p+18,0x1.7c868ba50c0ep-37},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {-0x1.7b5ea7a98ad92p+4,0x1.59e3e5a38434fp-52}, {0x1.7affcfffa0767p+13,-0x1.e8635b2a86d4fp-41},
    {-0x1.e90804208cfbep+17,-0x1.822039fb3793dp-39}, {0x1.1dd34f698666bp+20,0x1.eb6b8578dd16fp-34},
    {-0x1.c34da5cf0a1b7p+20,-0x1.6e2b1ec10b051p-35}, {0x1.c34da5cf0a1b7p+19,0x1.6e2b1ec10b051p-36},
    {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0}, {-0x1.8d466ae9142e1p+3,0x1.9bb5ae78ca088p-51},
    {0x1.8ce3194e59e9p+13,-0x1.f13b0434af57ep-43}, {-0x1.8015945c57028p+18,-0x1.1febb3a47159ap-37},
    {0x1.2b50d11df5ce7p+21,0x1.2030173f532abp-33}, {-0x1.27609878836a1p+22,0x1.0a939c38e9544p-33},
    {0x1.6273ea2a374c1p+21,0x1.66d51222066bcp-36}, {0x0p+0,0x0p+0}, {0x0p+0,0x0p+0},
    {0x1.8006055c1b03dp+2,0x1.2012d24654fa1p-52}, {-0x1.7fee04fbc5422p+13,-0x1.10c0d1193094cp-41},
    {0x1.1df29bb62eeaap+19,-0x1.ea306443e7d13p-35}, {-0x1.49f08c485d84dp+22,-0x1.ca65b3b1a5bfdp-32},
    {0x1.03d3d4df633fp+24,0x1.852cfb0498415p-31}, {-0x1.44c8ca173c0ecp+24,-0x1.e67839c5be51bp-31},
    {0x1.1662f65d0ee81p+23,0x1.62c5cf9de3d9ep-31}, {0x0p+0,0x0p+0},
    {0x1.58b2de52401cfp+1,0x1.60f21b74567fdp-53}, {-0x1.589d53245af8fp+13,-0x1.da3818a53e74cp-42},
    {0x1.80ffc2e29da22p+19,0x1.0e555c44de33ap-39}, {-0x1.282733733e2dfp+23,-0x1.6f106a5c0358bp-33},
    {0x1.238696a571354p+25,-0x1.95aaf5d35b2d3p-29}, {-0x1.b549e1f829cfdp+25,-0x1.9f7f8f42f73c4p-29},
    {0x1.b549e1f829cfdp+24,0x1.9f7f8f42f73c4p-30}, {0x0p+0,0x0p+0},
    {-0x1.20c62c2f2d7f5p+0,0x1.5a3cd1a11c7a2p-54}, {0x1.20c1a9167cc29p+13,0x1.267897522a0a6p-41},
    {-0x1.e9715de88ca22p+19,0x1.6a2cebb16c14ep-35}, {0x1.09be4c9504c33p+24,-0x1.96fda957d03a7p-33},
    {-0x1.7710815f7c5bcp+26,0x1.1190ae2ae3616p-29}, {0x1.baa9ce45885a7p+27,-0x1.5ff266c772d5p-27},
    {-0x1.c9ed7447ee289p+27,-0x1.7bce56b50a59bp-29}, {0x1.57721735f29e7p+26,-0x1.71929f7c1c1e6p-29},
    {-0x1.c59af5da8c68fp-2,0x1.0d8e2d550619p-56}, {0x1.c593df6eb4fecp+12,-0x1.7679f71c50c4ep-42},
    {-0x1.204e3dc873f8ap+20,-0x1.ead24290677c7p-34}, {0x1.a16dbe77af945p+24,0x1.514328311410ap-30},
    {-0x1.7037fbd46dff2p+27,-0x1.4d677ec8dc659p-28}, {0x1.04c00db778c21p+29,0x1.102802be68f64p-27},
    {-0x1.3ab2d2c2f2d89p+29,-0x1.6fda9613f56cap-30},
    {0x1.0dbdd93962708p+28,-0x1.1ab7dbfae4dadp-26}}};
};

// 1 / (n n!), from n = 1
struct EinTerms {
  static constexpr Terms<128> kTable = {{
    {0x1p+0,0x0p+0}, {0x1p-2,0x0p+0}, {0x1.c71c71c71c71cp-5,0x1.c71c71c71c71cp-59},
    {0x1.5555555555555p-7,0x1.5555555555555p-61}, {0x1.b4e81b4e81b4fp-10,-0x1.f92c5f92c5f93p-64},
    {0x1.e573ac901e574p-13,-0x1.4dbf86a314dcp-67}, {0x1.db8b6f9266dd5p-16,-0x1.af6d3ff891d24p-70},
    {0x1.a01a01a01a01ap-19,0x1.a01a01a01a01ap-79}, {0x1.48c5892f7cd83p-22,0x1.52f7292065c72p-77},
    {0x1.d96e5f25a9894p-26,-0x1.4e7fdb79bc28ep-82}, {0x1.390327a26bdbdp-29,-0x1.d2042f2a5bd24p-84},
    {0x1.7e9213ff6762p-33,-0x1.8e90c77d71008p-87}, {0x1.b2a2edd1e100cp-37,-0x1.4b9ff045cda2ap-91},
    {0x1.cd3f30a008e6ap-41,0x1.ba31b2a63fe5bp-95}, {0x1.cb3264bf2e688p-45,-0x1.d5fe4f4848eb9p-99},
    {0x1.ae7f3e733b81fp-49,0x1.1d8656b0ee8cbp-105}, {0x1.7d570699739afp-53,0x1.cf9e3150d0bb1p-107},
    {0x1.402321fc15331p-57,0x1.4600101deb47bp-111}, {0x1.feccf9f2a88ffp-62,-0x1.c4c94bb10f54ep-116},
    {0x1.843561cce681ep-66,-0x1.8113dd5d9b031p-120},
    {0x1.19b179783c732p-70,-0x1.e93b018ac5706p-127},
    {0x1.871c7e568af04p-75,-0x1.fc53f3d74f1c7p-130}, {0x1.043f7b43bfa81p-79,0x1.2584400d89bb8p-133},
    {0x1.4c8a010f74e5p-84,-0x1.11e6ea8811cb8p-139}, {0x1.989fbfc45992ap-89,0x1.90bb9a1bfd19fp-147},
    {0x1.e394271bdea47p-94,-0x1.e9fb0745c8273p-151}, {0x1.13f39eebbbcd2p-98,0x1.c8ae886f9c09ep-152},
    {0x1.301c274cee4fdp-103,-0x1.74b38f5d9867bp-158},
    {0x1.43ff8e04a5032p-108,0x1.79512276d7b13p-163},
    {0x1.4e14055a1f565p-113,-0x1.51f3c0b87d74ep-167},
    {0x1.4dbb06adacc1dp-118,0x1.622075e70bbddp-173},
    {0x1.434d2e783f5bcp-123,0x1.0b87b91be9affp-177},
    {0x1.30011c6a7cedbp-128,-0x1.0dd0183e397a2p-183},
    {0x1.15b4d5c00ee91p-133,0x1.de6aaf61b37dep-192},
    {0x1.ed4c16c0c85b5p-139,0x1.434edb220db9bp-193},
    {0x1.aa4e65d6027b3p-144,-0x1.78b3c14d0b0afp-199},
    {0x1.66bb85012151p-149,0x1.93fe6b8990c3ep-203},
    {0x1.262409c6c6ee1p-154,-0x1.ddcb472414ba9p-209},
    {0x1.d650d99abdd38p-160,-0x1.a3af79acc049cp-214},
    {0x1.6ed8a9bb4224fp-165,0x1.9a402db511787p-220},
    {0x1.1755f091065a9p-170,0x1.8ee30c6aceb63p-225},
    {0x1.9f850fef876b7p-176,0x1.771687bb52d62p-231},
    {0x1.2e086315f2d73p-181,-0x1.0c83ed2120e3ep-235},
    {0x1.ad55f8bffe383p-187,0x1.737fb545459c5p-241}, {0x1.2a855a67e986p-192,0x1.93f121e106cf1p-246},
    {0x1.964df0a4a8c9cp-198,0x1.73b3a0cd9dd59p-252},
    {0x1.0ebf3c57ef9afp-203,0x1.de13cd148bf13p-257},
    {0x1.6179ab39ea989p-209,-0x1.73662608bb136p-263},
    {0x1.c44288faab251p-215,-0x1.be4689a1452d9p-270},
    {0x1.1ba84c153b6b3p-220,0x1.1fab9ec5a4ac8p-274}, {0x1.5cfb8afa54b77p-226,0x1.f3316efcce24p-280},
    {0x1.a541d0a8df71fp-232,-0x1.8111954b0d3ap-286},
    {0x1.f317053f479cfp-238,-0x1.9fec6bb01af76p-293},
    {0x1.2247aec5a3819p-243,-0x1.ebf065f6c15fcp-298},
    {0x1.4ba38fe74c883p-249,-0x1.ed432b18ee6bbp-303},
    {0x1.743f6d478a25ep-255,0x1.055bca66a0cb1p-309},
    {0x1.9aa135a6c54dfp-261,0x1.b2dcdd105f6d6p-315},
    {0x1.bd4be3bb3e11p-267,-0x1.f680d05964c4cp-321},
    {0x1.dad8af2f5cbbdp-273,0x1.27c3b5ca97da9p-327},
    {0x1.f20fa6aed5522p-279,-0x1.bd42a69550cb2p-333},
    {0x1.00fea68053a71p-284,0x1.ffe66a44ab966p-338},
    {0x1.05018f42a9ab9p-290,0x1.0c1d41f49ab1bp-346},
    {0x1.04f0b98945f9ap-296,0x1.f968017061e53p-352},
    {0x1.00dcf6a320e1cp-302,-0x1.239f67a557e8ap-356},
    {0x1.f20a78d7f49f3p-309,0x1.aa931f3eb6bc5p-364},
    {0x1.dba1a04e5b286p-315,0x1.3b56ae5b1d34ep-376},
    {0x1.bf8da611ba8bap-321,-0x1.23e92b3af0754p-376},
    {0x1.9f083a5588acp-327,-0x1.47642f2ce99d8p-382},
    {0x1.7b60d557cf936p-333,0x1.f91a672efff2fp-397},
    {0x1.55e7ac6ab8fb8p-339,0x1.2d600a20dc67ap-393},
    {0x1.2fdaf149ab408p-345,0x1.8c377da6acd22p-399},
    {0x1.0a579dc550943p-351,0x1.9a82d01d28de2p-405},
    {0x1.cc9d18ba5bfcbp-358,0x1.dd3d1e5145176p-412},
    {0x1.88fc36c1c7781p-364,-0x1.98d9c689691bbp-420},
    {0x1.4ae046dc680bep-370,0x1.589f4015342dbp-426},
    {0x1.12f75da2991fep-376,-0x1.34809955a7ddp-430},
    {0x1.c3268da0de393p-383,0x1.64c9fb2d2631dp-440},
    {0x1.6d6dd42b7435cp-389,-0x1.5232939773cd3p-443},
    {0x1.244bdf130c1acp-395,-0x1.15bbeb14eed18p-449},
    {0x1.cdd4096ae50b8p-402,0x1.2a75cf217c6d5p-456},
    {0x1.68657a063d235p-408,0x1.b74918833c7b6p-463},
    {0x1.15dacca3cd0f8p-414,0x1.21f16327ce61dp-469}, {0x1.a7560e4744b0ep-421,0x1.39e8816be1a7p-477},
    {0x1.3eb3b97abb8cbp-427,0x1.4ac0f2a034569p-481},
    {0x1.da4815c2a87c1p-434,0x1.95e3fe9a50969p-489},
    {0x1.5cd980d847de2p-440,-0x1.a2f068a17352bp-494},
    {0x1.fb59c07e3a0c9p-447,0x1.d5a449e5bdd06p-501},
    {0x1.6cca0d93e1cddp-453,0x1.016eb1551782fp-511},
    {0x1.035f79e5ff053p-459,0x1.9af7e6a6a33bap-514},
    {0x1.6cc988ed81777p-466,0x1.50478a6db66b6p-521},
    {0x1.fb7802c6469bap-473,-0x1.e38cd30003b24p-527},
    {0x1.5d2f40561a52ep-479,-0x1.fe2822df9dc5cp-535},
    {0x1.db6e2eed94e0fp-486,0x1.4cff85c118edep-541},
    {0x1.4040f2fe5ef48p-492,-0x1.ec53234331aa2p-546},
    {0x1.aaf5273fe4489p-499,-0x1.632677f3a054fp-558},
    {0x1.19ac66569861ap-505,0x1.7fca0a4e086abp-559},
    {0x1.6fdc63ce2ba67p-512,-0x1.ec16420b389eap-566},
    {0x1.db91904659e8fp-519,-0x1.d8bc1790740d5p-578},
    {0x1.305535f4dcd66p-525,-0x1.73360ad0d52e9p-580},
    {0x1.81a68d484ff5dp-532,0x1.8edc87b01cc49p-586},
    {0x1.e3e7ff9a00809p-539,0x1.7d87a77906c2cp-593},
    {0x1.2ca694c412d0dp-545,0x1.a3c24099896f3p-600},
    {0x1.71ff2bb9d293bp-552,-0x1.c5aac70c439b4p-608},
    {0x1.c3008109e3e6p-559,0x1.34a718b692035p-617},
    {0x1.104743b5a13f7p-565,-0x1.7a5b2c232f8c5p-619},
    {0x1.45afec60980c7p-572,-0x1.d8cc42959c4f7p-627},
    {0x1.81f7473776ad7p-579,-0x1.dd75091924826p-636},
    {0x1.c5349e1211d95p-586,0x1.fb3cc7e1f8e2bp-640}, {0x1.07a9391e7c8a4p-592,0x1.876f678fde87p-650},
    {0x1.300433fb8bf68p-599,-0x1.769ef9ed608fep-655},
    {0x1.5b6b4c76545b2p-606,-0x1.7def2ac29988ep-661},
    {0x1.89815e7120da2p-613,0x1.bd1d83cffe81bp-668},
    {0x1.b9cbc44530f91p-620,0x1.055665c80fae8p-674},
    {0x1.ebb345712c573p-627,-0x1.81d21d05c335ep-681},
    {0x1.0f432c99e1238p-633,0x1.8855dd4a273a4p-687},
    {0x1.28be5fab12e6ap-640,0x1.f3292f7f876d1p-696},
    {0x1.41de2ea7a471ap-647,0x1.07debbf5c60edp-701},
    {0x1.5a2f9cbe040b5p-654,0x1.ac2d3a0327492p-709},
    {0x1.713d2d76438ccp-661,-0x1.550c69ab77967p-716},
    {0x1.8692a1ddced92p-668,0x1.a609a0275ad19p-723},
    {0x1.99c0d7b24dedfp-675,-0x1.95560d71319efp-730},
    {0x1.aa619b95020acp-682,0x1.9b0c4308990f3p-736},
    {0x1.b81b3e883d88fp-689,-0x1.c10658e68075p-745},
    {0x1.c2a3c13a409b2p-696,0x1.595ec97939ca9p-755},
    {0x1.c9c36cced3698p-703,-0x1.c0fa1bbb3205bp-759},
    {0x1.cd56b89b4b192p-710,-0x1.b1ac680407679p-765},
    {0x1.cd4f661393ee2p-717,0x1.eb0db0fd5433cp-774},
    {0x1.c9b4c7476cc64p-724,0x1.2ce6f2b36b317p-778}}};
};

// p of bessel_starts.h: a row for each power of 4u - 1, in mu^2 - 1/4
struct AmplitudeFit {
  static constexpr int kRows = 34, kColumns = 7;
  static constexpr Terms<238> kTable = {{
    {0x1.b0401bd2b47e6p-1,0x0p+0}, {0x1.61c39c75363dap-6,0x0p+0}, {0x1.76fb6320d7187p-12,0x0p+0},
    {0x1.2211abe10fde1p-18,0x0p+0}, {0x1.5ddec9041e558p-25,0x0p+0}, {0x1.572b2dcb60543p-32,0x0p+0},
    {0x1.18890dd3a9728p-39,0x0p+0}, {0x1.d19fcc5c294bbp-2,0x0p+0}, {0x1.09f4ea0dd7a9dp-4,0x0p+0},
    {0x1.fb8be75cff526p-10,0x0p+0}, {0x1.1997c81313d4ap-15,0x0p+0}, {0x1.b85dd98fc97b1p-22,0x0p+0},
    {0x1.086891b1954dbp-28,0x0p+0}, {0x1.fdb92ead42f36p-36,0x0p+0}, {0x1.037b858fed668p-3,0x0p+0},
    {0x1.3492feb400d17p-4,0x0p+0}, {0x1.26473920cf57fp-8,0x0p+0}, {0x1.e8f0f37c58883p-14,0x0p+0},
    {0x1.fb5f9ac9e49d8p-20,0x0p+0}, {0x1.7a7e1350db50ap-26,0x0p+0}, {0x1.b27be6dbed21bp-33,0x0p+0},
    {0x1.0dff5f1f34bf9p-6,0x0p+0}, {0x1.6f99444300758p-5,0x0p+0}, {0x1.80680ee64ecbep-8,0x0p+0},
    {0x1.f56c21411ea2bp-13,0x0p+0}, {0x1.6268b0c8fc9fdp-18,0x0p+0}, {0x1.4de74232f6711p-24,0x0p+0},
    {0x1.cd8cfe18ef213p-31,0x0p+0}, {0x1.086f037d10fa9p-10,0x0p+0}, {0x1.05a974a796976p-6,0x0p+0},
    {0x1.3a2351f90f7cbp-8,0x0p+0}, {0x1.5233280595e3dp-12,0x0p+0}, {0x1.4f3eefdaa327ep-17,0x0p+0},
    {0x1.964451e9ec5a9p-23,0x0p+0}, {0x1.564572b80a68cp-29,0x0p+0}, {0x1.66ce9652c3433p-10,0x0p+0},
    {0x1.ee7cb6d71ad86p-9,0x0p+0}, {0x1.546ac07cceed8p-9,0x0p+0}, {0x1.3cd69111059cfp-12,0x0p+0},
    {0x1.c68742561ae54p-17,0x0p+0}, {0x1.697e207c51b29p-22,0x0p+0}, {0x1.7846098cc750cp-28,0x0p+0},
    {0x1.70970b1165ecap-11,0x0p+0}, {0x1.04d261ed608a7p-10,0x0p+0}, {0x1.04e788b382243p-10,0x0p+0},
    {0x1.aadc2ccead0c4p-13,0x0p+0}, {0x1.c8b66751ee73fp-17,0x0p+0}, {0x1.e728060392535p-22,0x0p+0},
    {0x1.3ddbe1a423887p-27,0x0p+0}, {0x1.515abaebf09e1p-14,0x0p+0}, {0x1.d36b3944d0492p-12,0x0p+0},
    {0x1.4ec5b7e529d21p-12,0x0p+0}, {0x1.ae196a5e4cb5p-14,0x0p+0}, {0x1.5c801dcae731bp-17,0x0p+0},
    {0x1.fcc0bfe6f5c8bp-22,0x0p+0}, {0x1.a678d4586edbbp-27,0x0p+0}, {-0x1.a17cd0909e259p-24,0x0p+0},
    {0x1.43cfdffc8e9a5p-13,0x0p+0}, {0x1.e50ad5e2af92ap-14,0x0p+0}, {0x1.5fe87129aaf0cp-15,0x0p+0},
    {0x1.9f66530cf2eebp-18,0x0p+0}, {0x1.a379d74b9d3f1p-22,0x0p+0}, {0x1.c145fbd2d7d79p-27,0x0p+0},
    {0x1.2e42da288c1bfp-16,0x0p+0}, {0x1.094214819eeb1p-15,0x0p+0}, {0x1.7fde89ec3c895p-15,0x0p+0},
    {0x1.1013329bb99p-16,0x0p+0}, {0x1.968a688f13c2bp-19,0x0p+0}, {0x1.1713a4d29fa99p-22,0x0p+0},
    {0x1.83f7dcb203f02p-27,0x0p+0}, {0x1.83692bd9f2a9cp-18,0x0p+0}, {0x1.68f786113ea95p-17,0x0p+0},
    {0x1.f4ecd5ad0de45p-17,0x0p+0}, {0x1.b5b71f4fd808fp-18,0x0p+0}, {0x1.63dbd881ce2a9p-20,0x0p+0},
    {0x1.3632d9355a94ap-23,0x0p+0}, {0x1.14ddde8c0bd7bp-27,0x0p+0}, {-0x1.a0a1f4d8fb25dp-21,0x0p+0},
    {0x1.7e566eed697fep-18,0x0p+0}, {0x1.2ca4ea5c644b8p-18,0x0p+0}, {0x1.50118da7ccdc4p-19,0x0p+0},
    {0x1.2ec4eea805569p-21,0x0p+0}, {0x1.3027905242286p-24,0x0p+0}, {0x1.4f35bf04d0a0ep-28,0x0p+0},
    {0x1.1c353e2030766p-22,0x0p+0}, {0x1.4e4f82744c88p-20,0x0p+0}, {0x1.d728fa6d90733p-20,0x0p+0},
    {0x1.d4f51b1859053p-21,0x0p+0}, {0x1.f6897f5c3ec21p-23,0x0p+0}, {0x1.175a3a7ef4ef6p-25,0x0p+0},
    {0x1.65d7bf04f233fp-29,0x0p+0}, {0x1.774f25b7cf7eep-22,0x0p+0}, {0x1.8a32df3a7d43bp-23,0x0p+0},
    {0x1.54d7c26980d2p-21,0x0p+0}, {0x1.5361acb81125bp-22,0x0p+0}, {0x1.888b6ac145a5dp-24,0x0p+0},
    {0x1.ee05ad4badd1p-27,0x0p+0}, {0x1.601f422c8cb5ep-30,0x0p+0}, {-0x1.76d9acdc1f1eep-25,0x0p+0},
    {0x1.bd69ae1c88d57p-23,0x0p+0}, {0x1.60b8f31f51f5bp-23,0x0p+0}, {0x1.028f6aa445721p-23,0x0p+0},
    {0x1.29f447e109d2ap-25,0x0p+0}, {0x1.a1298dd1c0498p-28,0x0p+0}, {0x1.491b1ab30411p-31,0x0p+0},
    {-0x1.dbff99ae4319ap-27,0x0p+0}, {0x1.01eeda2b6588p-24,0x0p+0}, {0x1.06ed377f07142p-24,0x0p+0},
    {0x1.5d650f5f97e5bp-25,0x0p+0}, {0x1.cc56ed98414b1p-27,0x0p+0}, {0x1.52663912a997ep-29,0x0p+0},
    {0x1.26024cc66079dp-32,0x0p+0}, {0x1.7df537b80dd8bp-26,0x0p+0}, {-0x1.3c3a66046027ap-28,0x0p+0},
    {0x1.d2fb10eb8306ep-26,0x0p+0}, {0x1.d03bc20645732p-27,0x0p+0}, {0x1.5883ef073bc55p-28,0x0p+0},
    {0x1.0f0c6a303c8a5p-30,0x0p+0}, {0x1.f7df6736d4f45p-34,0x0p+0}, {-0x1.04f03ac86671fp-29,0x0p+0},
    {0x1.06d6b62be767dp-27,0x0p+0}, {0x1.8b7e307f716f7p-28,0x0p+0}, {0x1.6c4ee90784108p-28,0x0p+0},
    {0x1.eb7602bae77f2p-30,0x0p+0}, {0x1.ab6f90a3f0328p-32,0x0p+0}, {0x1.a49b6f9e1f859p-35,0x0p+0},
    {-0x1.4648d1a9fbbd3p-29,0x0p+0}, {0x1.fddf4c891f823p-29,0x0p+0}, {0x1.edee258a963b9p-30,0x0p+0},
    {0x1.eb6b8bc5073afp-30,0x0p+0}, {0x1.6d7a229393426p-31,0x0p+0}, {0x1.45e54f08f56ccp-33,0x0p+0},
    {0x1.587ce8c1db5d4p-36,0x0p+0}, {0x1.bed5c1c842a9dp-30,0x0p+0}, {-0x1.1a0d7338056bfp-30,0x0p+0},
    {0x1.6081850aae3ep-30,0x0p+0}, {0x1.1e5919175b4e3p-31,0x0p+0}, {0x1.0edca6f111c22p-32,0x0p+0},
    {0x1.eda28d1697999p-35,0x0p+0}, {0x1.12b477d1c131ap-37,0x0p+0}, {-0x1.3ce0d368f11d4p-34,0x0p+0},
    {0x1.43ca8d73bc26cp-32,0x0p+0}, {0x1.979731985952ep-33,0x0p+0}, {0x1.f12b3569e63d6p-33,0x0p+0},
    {0x1.6ebeb5ff3783fp-34,0x0p+0}, {0x1.796972a9f1adep-36,0x0p+0}, {0x1.b1149b95f31c5p-39,0x0p+0},
    {-0x1.211c42ce6fac3p-32,0x0p+0}, {0x1.404eb07864297p-32,0x0p+0}, {0x1.4df52ca85b11p-36,0x0p+0},
    {0x1.5a61707513373p-34,0x0p+0}, {0x1.0a0b51dde3cddp-35,0x0p+0}, {0x1.1413d55f3f436p-37,0x0p+0},
    {0x1.500f2be0b535cp-40,0x0p+0}, {0x1.383f23b2b93dbp-33,0x0p+0}, {-0x1.092aa09027aebp-33,0x0p+0},
    {0x1.47c49aab503acp-34,0x0p+0}, {0x1.1b5893cd49585p-36,0x0p+0}, {0x1.8c5daf0a64148p-37,0x0p+0},
    {0x1.835b91805d614p-39,0x0p+0}, {0x1.e789ba2872852p-42,0x0p+0}, {-0x1.3fff36d96d15p-38,0x0p+0},
    {0x1.08af7e7e86a57p-36,0x0p+0}, {0x1.241ce59974dacp-38,0x0p+0}, {0x1.6ff2827a31963p-37,0x0p+0},
    {0x1.15a75a6de099p-38,0x0p+0}, {0x1.57742ef48b58ap-40,0x0p+0}, {0x1.cb68a05670787p-43,0x0p+0},
    {-0x1.e2973799476e2p-36,0x0p+0}, {0x1.d5bd6b3f72317p-36,0x0p+0},
    {-0x1.2876bbd6fa181p-38,0x0p+0}, {0x1.fa6258087a385p-39,0x0p+0}, {0x1.53832cd36a0abp-40,0x0p+0},
    {0x1.8c85fea497fe7p-42,0x0p+0}, {0x1.05add696608f9p-44,0x0p+0}, {0x1.05dcf115b9f87p-36,0x0p+0},
    {-0x1.f1ba3be149d28p-37,0x0p+0}, {0x1.822eb797536c4p-38,0x0p+0},
    {-0x1.b4a55fc71058bp-42,0x0p+0}, {0x1.e59e164c83bfdp-43,0x0p+0}, {0x1.836ab6ac83849p-48,0x0p+0},
    {-0x1.69babe094a4e1p-48,0x0p+0}, {-0x1.90211377ab7b4p-40,0x0p+0},
    {0x1.46fb9e452e7e2p-39,0x0p+0}, {0x1.1234c113d915ap-43,0x0p+0}, {0x1.64e6260a2afbap-40,0x0p+0},
    {0x1.513787fa26666p-41,0x0p+0}, {0x1.0574233b93b05p-42,0x0p+0}, {0x1.bf24512026f9p-45,0x0p+0},
    {-0x1.564a0fb177a47p-39,0x0p+0}, {0x1.244f8114d92f7p-39,0x0p+0}, {-0x1.cb6ad8ffed8cp-41,0x0p+0},
    {-0x1.a05c0b8894a75p-43,0x0p+0}, {-0x1.8ac706a3651f2p-43,0x0p+0},
    {-0x1.3fa0850364979p-44,0x0p+0}, {-0x1.2c1733c500b8bp-46,0x0p+0},
    {0x1.d5234526ae7b4p-40,0x0p+0}, {-0x1.d099decf407dp-40,0x0p+0}, {0x1.ecd85c952d303p-42,0x0p+0},
    {-0x1.c2bec562190ep-43,0x0p+0}, {-0x1.3515b460292b3p-44,0x0p+0},
    {-0x1.1f537e76d5303p-45,0x0p+0}, {-0x1.0c731eb0f1135p-47,0x0p+0},
    {-0x1.1c664dab19eedp-41,0x0p+0}, {0x1.87ee82c8d9299p-41,0x0p+0}, {0x1.547fe60375cbfp-43,0x0p+0},
    {0x1.e80e71c801c41p-42,0x0p+0}, {0x1.12a75cd552cb8p-42,0x0p+0}, {0x1.b268f757eb36p-44,0x0p+0},
    {0x1.875f671e39fd6p-46,0x0p+0}, {0x1.8370b316a4c6ap-45,0x0p+0}, {-0x1.b4da69cf2259ep-43,0x0p+0},
    {-0x1.042f155561395p-42,0x0p+0}, {-0x1.5fe4d644b5812p-42,0x0p+0},
    {-0x1.ab2ae126dbd32p-43,0x0p+0}, {-0x1.4ebf9373a9964p-44,0x0p+0},
    {-0x1.2ec5db4858eb3p-46,0x0p+0}, {0x1.c66fe652c18e7p-46,0x0p+0}, {0x1.9930d2ead9a6bp-45,0x0p+0},
    {0x1.211e1d470cfd3p-43,0x0p+0}, {0x1.47690bcda6634p-43,0x0p+0}, {0x1.9693447ecaafap-44,0x0p+0},
    {0x1.3b7ba07fd6922p-45,0x0p+0}, {0x1.1c61cfa82edb3p-47,0x0p+0}, {-0x1.6059bf4501c66p-47,0x0p+0},
    {-0x1.3e551d745beddp-47,0x0p+0}, {-0x1.45f82dcafd789p-45,0x0p+0},
    {-0x1.5ea7778e33e4dp-45,0x0p+0}, {-0x1.b7b28a258a5b1p-46,0x0p+0},
    {-0x1.542a74fb40be2p-47,0x0p+0}, {-0x1.327bd2a98f354p-49,0x0p+0},
    {0x1.6a5a065d92835p-50,0x0p+0}, {0x1.7ec07466fc0ddp-50,0x0p+0}, {0x1.742ae62f880eep-48,0x0p+0},
    {0x1.8b208d40b158ap-48,0x0p+0}, {0x1.edd2a801350e3p-49,0x0p+0}, {0x1.7af23e3a249efp-50,0x0p+0},
    {0x1.534b3c0de6dd3p-52,0x0p+0}}};
};

// p of bessel_starts.h: a row for each power of 4u - 1, in mu^2 - 1/4
struct AmplitudeFloatFit {
  static constexpr int kRows = 14, kColumns = 4;
  static constexpr Terms<56> kTable = {{
    {0x1.b0401b9949b93p-1,0x0p+0}, {0x1.61c36901385fdp-6,0x0p+0}, {0x1.76e8408e8b1aap-12,0x0p+0},
    {0x1.1e23d75be1f31p-18,0x0p+0}, {0x1.d19fcd429fa76p-2,0x0p+0}, {0x1.09f504ea79c4cp-4,0x0p+0},
    {0x1.fb9366262dc46p-10,0x0p+0}, {0x1.188df10bd4c3fp-15,0x0p+0}, {0x1.037b827c64616p-3,0x0p+0},
    {0x1.3492ce7434d25p-4,0x0p+0}, {0x1.2640aaea95c7ep-8,0x0p+0}, {0x1.e46b1afdbb2c2p-14,0x0p+0},
    {0x1.0dff85d095445p-6,0x0p+0}, {0x1.6f99c7022701ep-5,0x0p+0}, {0x1.80677baba478ap-8,0x0p+0},
    {0x1.f05b069a7b1dfp-13,0x0p+0}, {0x1.086965616aa5ap-10,0x0p+0}, {0x1.05a6eae03c8cep-6,0x0p+0},
    {0x1.3a08a483a6282p-8,0x0p+0}, {0x1.4c83aaf8bead7p-12,0x0p+0}, {0x1.66d971c37af98p-10,0x0p+0},
    {0x1.eea0da01fdd96p-9,0x0p+0}, {0x1.547df3300e55bp-9,0x0p+0}, {0x1.36bfe05c71fefp-12,0x0p+0},
    {0x1.7084433bd6307p-11,0x0p+0}, {0x1.0481c2349a3d9p-10,0x0p+0}, {0x1.0435ca3ccdab9p-10,0x0p+0},
    {0x1.9ade1fe6e4ad8p-13,0x0p+0}, {0x1.510aabe26ed17p-14,0x0p+0}, {0x1.d32e61923ad8ep-12,0x0p+0},
    {0x1.4d921083467b9p-12,0x0p+0}, {0x1.97d56c3c72d15p-14,0x0p+0}, {-0x1.3e7212b0785e1p-25,0x0p+0},
    {0x1.44eedb4772b6bp-13,0x0p+0}, {0x1.e640ed40c271fp-14,0x0p+0}, {0x1.4a01efa5691a9p-15,0x0p+0},
    {0x1.3841680ecb91p-16,0x0p+0}, {0x1.2421c5e812d61p-15,0x0p+0}, {0x1.a6a2b938cb864p-15,0x0p+0},
    {0x1.2530cf1f82f45p-16,0x0p+0}, {0x1.25ac28de0a54ap-18,0x0p+0}, {0x1.c7e5ca8a1b484p-20,0x0p+0},
    {0x1.c4585d22af50dp-20,0x0p+0}, {-0x1.8fba32e42656fp-20,0x0p+0}, {0x1.4431d3fc5517fp-21,0x0p+0},
    {0x1.1189594a58df9p-16,0x0p+0}, {0x1.4549e9beb893fp-16,0x0p+0}, {0x1.64303086fbd13p-17,0x0p+0},
    {-0x1.9d64416c1bae9p-22,0x0p+0}, {-0x1.7288942f59181p-18,0x0p+0},
    {-0x1.f0ba5d7bc409dp-18,0x0p+0}, {-0x1.2593dead62ef7p-18,0x0p+0},
    {0x1.b61124e3f17c5p-22,0x0p+0}, {0x1.3d554f502d55dp-19,0x0p+0}, {0x1.bcc1b06044a4ap-19,0x0p+0},
    {0x1.e328913a77005p-20,0x0p+0}}};
};

}  // namespace jaxcomplex
