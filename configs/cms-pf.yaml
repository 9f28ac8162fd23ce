description: CMS particle-flow clusters in both calorimeters
# Bind each source: -g ecal_rechits=DIR -i ecal_rechits=PATH, and the same for `hcal_rechits`.
include: {ecal: cms-pf-ecal, hcal: cms-pf-hcal}
